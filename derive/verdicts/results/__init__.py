"""Results that a text states with no working, and the calculation that each kind calls for.

Their form alone does not tell them from definitions, so one that fails here is not accused.
"""
