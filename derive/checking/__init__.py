"""Runs over many files: settings, cache and executors."""
