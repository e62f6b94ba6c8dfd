"""A normal form for scalars, matrices of any size and sums of any length.

The modules call each other in a circle, as the mathematics does: a power needs a sign, a sign needs
a factorisation, and a factorisation needs powers. So they import each other as modules.
"""

# Whichever module is asked for, the circle is entered here, where it needs nothing of the others.
from derive.symbolic.algebra import terms as terms
