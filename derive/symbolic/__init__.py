"""Symbolic proof: our own normal forms and guarded rules, and conversion to and from SymPy."""
