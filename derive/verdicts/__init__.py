"""The only place that issues verdicts."""
