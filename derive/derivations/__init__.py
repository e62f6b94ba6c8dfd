"""Results, the domains of their symbols, and the witnesses that verify them."""
