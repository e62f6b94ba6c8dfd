"""`find` and `family`: derivations that are worked out for a question, and then verified."""
