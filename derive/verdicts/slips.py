"""Which edits are natural: those whose effect no substitution or unstated condition would have."""

from __future__ import annotations

from derive.context.domains import family
from derive.context.equations import antiderivative
from derive.expression.names import letter
from derive.expression.tree import BINDERS, Node, Op
from derive.verdicts.edit_kinds import INDEX, SYMBOL
from derive.verdicts.links import Link
from derive.verdicts.repair import Fix

_UNSURE = (Op.OPAQUE, Op.EXTREMUM, Op.LOGIC)


def is_worth_trying(link: Link, fix: Fix) -> bool:
    """Almost any swap of symbols that mends a step only undoes a substitution."""
    return fix.edit.what != SYMBOL or is_natural(link, fix)


def is_natural(link: Link, fix: Fix) -> bool:
    is_by_parts = antiderivative(link.left, link.right) and link.right.has(Op.INTEGRAL)
    if is_by_parts and fix.changes_symbols:
        return False  # its variables are functions of one another
    if fix.edit.what in (SYMBOL, INDEX):
        return fix.edit.telling or _is_mistyped(link, fix)
    return fix.edit.telling or (fix.edit.what.endswith("transpose") and _is_a_map(link, fix))


def _is_a_map(link: Link, fix: Fix) -> bool:
    """Whether the matrix stands in no quadratic form, where it would be taken as symmetric."""
    matrix = fix.edit.old.args[0] if fix.edit.old.op is Op.TRANSPOSE else fix.edit.old
    products = (node.args for side in (link.left, link.right) for node in side.find(Op.MUL))
    triples = (run for args in products for run in zip(args, args[1:], args[2:], strict=False))
    is_form = any(a.args[:1] == (c,) and b == matrix for a, b, c in triples)
    return matrix.op is Op.SYMBOL and letter(matrix.name) in ("A", "B") and not is_form


def is_substitution(fix: Fix) -> bool:
    """Whether it only does what the text itself may have done, in giving a symbol a value."""
    return fix.edit.what == SYMBOL and (fix.edit.new.op is Op.NUMBER or _follows_a_renaming(fix))


def _follows_a_renaming(fix: Fix) -> bool:
    """Where one symbol was renamed, another may be too."""
    return any(rule.replacement.op is Op.SYMBOL for rule in fix.failure.reading.rules)


def _is_mistyped(link: Link, fix: Fix) -> bool:
    old, new = fix.edit.old, fix.edit.new
    own, other = (link.right, link.left) if fix.side else (link.left, link.right)
    if fix.tree == other or own.op is Op.SYMBOL or own.has(*_UNSURE) or other.has(*_UNSURE):
        return False  # the step says just that two things are equal
    if not other.free or (other.op is Op.SYMBOL and not fix.side):
        return False  # it is an equation for the symbol
    if _follows_a_renaming(fix):
        return False
    if own.has(Op.DERIVATIVE) and _idle_derivatives(fix.tree) > _idle_derivatives(own):
        return False  # it only makes a term vanish
    is_variable = any(old in chance.args for chance in own.find(Op.PROBABILITY))
    is_drawn = is_variable or _is_averaged(old, own)
    if not is_drawn and _is_out_of_place(link, fix):
        return True
    is_stray = not link.context.rules_for(family(old)) and link.context.scope.mentions[old.key] <= 1
    if new.op is Op.NUMBER:  # the text may well have given the symbol that value
        return is_stray and new in own.find(Op.NUMBER)
    if letter(old.name).lower() == letter(new.name).lower():
        # Members of a family may well be equal, and so may a parameter and its estimate.
        return is_stray and old.name == new.name
    if fix.edit.what == INDEX or is_drawn:
        return False  # two variables may share a law
    is_known = any(old in tree.find(Op.SYMBOL) for tree in (other, fix.failure.reading.left))
    return is_stray or (is_known and not fix.edit.is_repeated)


def _is_out_of_place(link: Link, fix: Fix) -> bool:
    """Whether a bound variable has leaked out of its sum, or was renamed everywhere but here."""
    old, new = fix.edit.old, fix.edit.new
    own, other = (link.right, link.left) if fix.side else (link.left, link.right)
    if not (gone := (old.free - new.free) & (own.free - other.free)):
        return False
    if any(gone.intersection(n.bound) for side in (own, other) for n in side.find(*BINDERS)):
        return True
    hosts = (node for node in own.find(Op.LIMIT, *BINDERS) if new in node.bound)
    return not link.context.rules_for(family(old)) and any(old in host.free for host in hosts)


def _is_averaged(member: Node, side: Node) -> bool:
    hosts = side.find(Op.MOMENT, Op.PROBABILITY, Op.INDICATOR)
    return any(member is node for host in hosts for node in host.walk()) and "\\" not in letter(
        member.name
    )


def _idle_derivatives(tree: Node) -> int:
    return sum(node.args[1] not in node.args[0].free for node in tree.find(Op.DERIVATIVE))
