"""Draws a model and evaluates a tree in it."""
