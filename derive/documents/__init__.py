"""Files to formulas and the prose around them."""
