"""The kinds of node in a tree."""

from __future__ import annotations

from typing import Any


class Op:
    """A kind of node. Each comment gives the node's `name` and its arguments.

    Not an Enum, whose members take four times as long to look up: nothing is done more often.
    """

    ABSENT: Op  # a part that was left out, such as the range of a sum
    NUMBER: Op  # digits
    CONSTANT: Op  # pi, e or inf
    SYMBOL: Op  # TeX; subscripts and UPPER scripts
    LABEL: Op  # TeX of a script that names and does not count, as in \mu_{ML}
    UPPER: Op  # a superscript that is no power, as in x^{(i)}
    SLICE: Op  # first, last, as in x_{1:n}
    ADD: Op  # terms
    NEG: Op  # operand
    MUL: Op  # factors, in order; named "dot" if there are two with \cdot between them
    DIV: Op  # numerator, denominator
    POW: Op  # base, exponent
    TRANSPOSE: Op  # operand
    BARS: Op  # operand: absolute value, determinant or size
    NORM: Op  # "1", "2", "F", "inf", or "" with no subscript; operand
    FUNCTION: Op  # a built-in function; arguments
    CALL: Op  # the opening bracket; the symbol called, then arguments and SEPARATORs
    SEPARATOR: Op  # "|", ";" or "||" among arguments
    SUM: Op  # body, index, low, high, condition
    PRODUCT: Op  # body, index, low, high, condition
    SEQUENCE: Op  # body, index, low, high, condition: the items x_1, ..., x_n
    INTEGRAL: Op  # body, variable, low (or a region), high
    DERIVATIVE: Op  # body, variable
    AT: Op  # body, variable, value
    BETWEEN: Op  # body, variable, low, high: F(high) - F(low)
    LIMIT: Op  # "", "+" or "-"; body, variable, target
    EXTREMUM: Op  # max, min, argmax or argmin; body, variable, condition
    MATRIX: Op  # TUPLEs, one a row
    TUPLE: Op  # the brackets; items
    ENTRY: Op  # a vector or matrix, then indices
    BUILD: Op  # body, then one or two indices: the array with those entries
    SPECIAL: Op  # identity, ones or zeros; sizes, if they are written
    CASES: Op  # value, condition, value, condition...; ABSENT is "otherwise"
    RELATION: Op  # the sign; left, right
    LOGIC: Op  # and, or or not; operands
    INDICATOR: Op  # condition
    MOMENT: Op  # E, var or cov; the subscript, then arguments and SEPARATORs
    PROBABILITY: Op  # the symbol, such as p or q_\phi, then arguments and SEPARATORs
    DENSITY: Op  # a named law; the variable (ABSENT for the law itself), then parameters
    VARYING: Op  # a symbol, then the variables that it depends on
    STANDARDISED: Op  # a random symbol, then the mean and the variance that it has, or ABSENT
    ELLIPSIS: Op
    ANY_CONSTANT: Op  # the word "const"
    OPAQUE: Op  # what the construct is; its operands. It has a value, but we cannot compute it

    def __init__(self, name: str, mark: int) -> None:
        self.name = name
        self.mark = mark  # its bit in `Node.marks`

    def __repr__(self) -> str:
        return f"Op.{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (Op, self.name)


OPS = tuple(Op(name, 1 << place) for place, name in enumerate(Op.__annotations__))
for _op in OPS:
    setattr(Op, _op.name, _op)
