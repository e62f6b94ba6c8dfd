"""Integrals, series, expectations and limits in closed form, each behind its guard."""
