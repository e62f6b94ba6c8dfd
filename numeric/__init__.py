"""Probability distributions and estimators, in float64 or at any precision."""
