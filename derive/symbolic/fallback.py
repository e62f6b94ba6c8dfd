"""SymPy's closed forms for the limits, integrals and series that our own rules leave."""

from __future__ import annotations

import time

from derive.context.setting import Setting
from derive.expression.tree import INFINITY, RANGED, Node, Op, is_indexed
from derive.symbolic.algebra.workspace import current, note
from derive.symbolic.deadlines import before
from derive.symbolic.rules import Rule

_OPERATORS = (Op.LIMIT, Op.INTEGRAL, Op.SUM)
_UNKNOWN_TO_SYMPY = (Op.CALL, Op.PROBABILITY, Op.MOMENT, Op.TRANSPOSE, Op.DERIVATIVE)
_FACTORIALS = ("factorial", "gamma", "binomial", "beta")
_MOST_DIGITS = 3


def may_help(node: Node, setting: Setting) -> bool:
    """Whether `node` is scalar calculus on known functions; this does not import SymPy."""
    if node.op not in _OPERATORS or node.has(*_UNKNOWN_TO_SYMPY):
        return False
    return not any(map(_is_misjudged, node.walk())) and is_small_scalar(node, setting)


def is_small_scalar(node: Node, setting: Setting) -> bool:
    """Whether `node` has no array, no family and no number that SymPy could get lost in."""
    if any(map(_may_be_huge, node.walk())):
        return False
    symbols = node.find(Op.SYMBOL)
    return not any(is_indexed(s.key) or any(setting.shapes.symbols.get(s.key, ())) for s in symbols)


def _is_misjudged(node: Node) -> bool:
    """SymPy takes a limit for almost all parameters, and lets a finite sum run backwards."""
    if node.op is Op.LIMIT:
        return bool(node.free)
    return node.op in RANGED and (node.args[3] != INFINITY or node.op is not Op.SUM)


def _may_be_huge(node: Node) -> bool:
    """Arithmetic on one huge integer cannot be interrupted, so SymPy must never reach one."""
    if node.op is Op.NUMBER:
        return len(node.name) > _MOST_DIGITS
    if node.args and not node.free and node.op in (Op.MUL, Op.POW):
        digits = [len(part.name) for part in node.find(Op.NUMBER)]
        return sum(digits) > _MOST_DIGITS or (node.op is Op.POW and len(digits) > 1)
    return any(_growth(part) for arg in _growth(node) for part in arg.walk())


def _growth(node: Node) -> tuple[Node, ...]:
    """The arguments in which `node` grows exponentially, as a whole number."""
    if node.op is Op.POW:
        return () if node.args[0].op is Op.CONSTANT else node.args[1:]
    return node.args if node.op is Op.FUNCTION and node.name in _FACTORIALS else ()


def closed_form(node: Node, setting: Setting) -> Node | None:
    """The value of `node`, if SymPy finds one that holds with no further condition."""
    if not may_help(node, setting):
        return None
    space, started = current(), time.thread_time()
    from derive.symbolic.sympy_export import Exporter
    from derive.symbolic.sympy_import import Importer

    space.deadline += time.thread_time() - started  # the import is no part of any one proof
    export = Exporter(setting)
    try:
        found = before(space.deadline, lambda: Importer(export.originals)(export(node).doit()))
    except Exception:  # SymPy has no one error for giving up
        return None
    if found.has(*_OPERATORS, Op.CASES) or INFINITY in found.walk() or not found.free <= node.free:
        return None
    note(Rule.SYMPY)
    return found
