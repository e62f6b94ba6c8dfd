"""What the symbols of a tree stand for, as both conversions must agree on it."""

from derive.context.dimensions import SCALAR, Shape
from derive.context.shapes import Shapes
from derive.expression.names import bold, plain
from derive.expression.tree import Node, Op


def scripts_of(node: Node) -> list[Node]:
    """The labels and indices of a symbol, wherever they are written."""
    return [arg.args[0] if arg.op is Op.UPPER else arg for arg in node.args]


def indices_of(node: Node) -> list[Node]:
    return [script for script in scripts_of(node) if script.op is not Op.LABEL]


def rank(shape: Shape) -> int:
    return sum(length is not None for length in shape)


def whole_of(node: Node, shapes: Shapes) -> tuple[Node, list[Node]] | None:
    """The array of which the symbol `node` is an entry or a row, and the indices that pick it."""
    own = rank(shapes.symbols.get(node.key, SCALAR))
    for count in (1, 2):
        picks = list(node.args[-count:])
        if len(picks) < count or any(pick.op in (Op.LABEL, Op.SLICE, Op.UPPER) for pick in picks):
            break
        for name in (bold(node.name), plain(node.name)):
            whole = Node(Op.SYMBOL, node.args[:-count], name)
            if rank(shapes.symbols.get(whole.key, SCALAR)) == count + own:
                return whole, picks
    return None
