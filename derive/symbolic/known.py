"""The constructs whose meaning the prover knows. A new one must never be read as an old one."""

from derive.expression.tree import Node, Op

# A symbol of any other kind, such as a complex one, is not given to rules for real numbers.
DOMAINS = frozenset(
    {
        *("real", "integer", "size", "index", "simplex", "one_hot"),
        *("symmetric", "definite", "diagonal", "orthogonal", "orthonormal"),
        *("idempotent", "projection", "skew"),
    }
)
# The names that choose a variant of a node. A FUNCTION of another name is equal only to itself.
_VARIANTS = {
    Op.CONSTANT: ("pi", "e", "inf"),
    Op.MUL: ("", "dot", "times"),
    Op.TRANSPOSE: ("", "T", "'"),
    Op.NORM: ("", "1", "2", "F", "inf"),
    Op.DERIVATIVE: ("", "row"),
    Op.LIMIT: ("", "+", "-"),
    Op.EXTREMUM: ("max", "min", "argmax", "argmin"),
    Op.ENTRY: ("", "block"),
    Op.SPECIAL: ("identity", "ones", "zeros"),
    Op.LOGIC: ("and", "or", "not"),
    Op.MOMENT: ("E", "var", "cov", "corr", "sd"),
    **dict.fromkeys((Op.ADD, Op.NEG, Op.DIV, Op.POW, Op.BARS), ("",)),
    **dict.fromkeys((Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.AT, Op.BETWEEN), ("",)),
}
# VARYING and STANDARDISED are left out: each is more than the symbol that it prints as.
_OF_ANY_NAME = frozenset(
    {
        *(Op.ABSENT, Op.NUMBER, Op.SYMBOL, Op.LABEL, Op.UPPER, Op.FUNCTION, Op.CALL),
        *(Op.SEPARATOR, Op.SEQUENCE, Op.MATRIX, Op.TUPLE, Op.BUILD, Op.CASES, Op.RELATION),
        *(Op.INDICATOR, Op.PROBABILITY, Op.DENSITY),
    }
)


def is_known(node: Node) -> bool:
    """Whether `node` itself, whatever its arguments, is of a kind that has a definite value."""
    return node.op in _OF_ANY_NAME or node.name in _VARIANTS.get(node.op, ())
