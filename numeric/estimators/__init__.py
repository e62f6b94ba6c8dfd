"""Estimates from data. Import them from `numeric`."""
