"""The small edits that undo the slips people make."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from derive.context.ellipses import shift
from derive.context.notation import INDEX_LETTERS
from derive.expression import substitution
from derive.expression.names import decorate, plain
from derive.expression.tree import (
    CALLS,
    INFINITY,
    MINUS_ONE,
    ONE,
    RANGED,
    TWO,
    ZERO,
    Node,
    Op,
    add,
    divide,
    function,
    integer_value,
    multiply,
    negate,
    number,
    power,
)
from derive.verdicts.array_edits import is_oblong, may_be_array, of_product
from derive.verdicts.edit_kinds import INDEX, SYMBOL, Edit

_COUNTING = INDEX_LETTERS | {"n", "m", "N", "t"}

_HOSTS = (Op.MUL, Op.ADD, Op.DIV, Op.NEG, Op.FUNCTION, None)
_VALUED = frozenset({Op.SYMBOL, Op.CONSTANT, Op.CALL, Op.BARS, Op.NORM, Op.FUNCTION, Op.MOMENT})
_VALUED |= {Op.ADD, Op.PROBABILITY, Op.SUM, Op.TRANSPOSE, Op.MATRIX, Op.ENTRY}


def edits_of(tree: Node, other: Node, symbols: Sequence[Node]) -> list[Edit]:
    """Edits of `tree`, likeliest first. What also stands in `other` is unlikely to be at fault."""
    shared = set(other.walk())
    unbound = tree.free - other.free
    found: list[Edit] = []
    # Of edits that are as likely, the later and inner comes first: b in a + b, and not a.
    for node, parent, bound in reversed(list(_places(tree, None, ()))):
        is_copy = node in shared and node.size > 2 and not node.free & unbound
        if is_copy and parent in shared:
            continue
        found += _around(node, parent) if node.op is not Op.RELATION else ()
        if node in unbound and not node.args and parent and parent.op in (Op.NEG, Op.POW):
            found += (Edit(node, digit, SYMBOL, 7.5, telling=False) for digit in (ONE, TWO))
        if (not parent or parent.op in (Op.ADD, Op.NEG)) and node.op is not Op.NEG:
            found += _missing_factors(node, tree, symbols)
        if parent and parent.op in (Op.ADD, Op.NEG, Op.MUL) and node.op is not Op.NEG:
            found += _repeats(node, parent, other)
        if not is_copy:
            found += _within(node, parent, bound, symbols)
        elif node.op is Op.POW or node.name == "sqrt":  # copied down, where it should have gone
            what = "an exponent" if node.op is Op.POW else "a stray sqrt"
            found.append(Edit(node, node.args[0], what, 3.5))
    if tree.op is not Op.NEG:
        found.append(Edit(tree, _negated(tree), "a sign", 1))
    found += _everywhere(tree, found)
    found += _exchanges(tree, other)
    if other == ZERO:  # the logarithm of a side is 0 whenever some fact makes that side 1
        found = [edit for edit in found if edit.new != function("log", tree)]
    lost = _lost(tree, other)
    found = [edit._replace(rank=lost[edit.what]) if edit.what in lost else edit for edit in found]
    return sorted(found, key=lambda edit: edit.rank)


def _lost(tree: Node, other: Node) -> dict[str, float]:
    """Better ranks for putting back a function that the other side has more of."""
    ours, theirs = (Counter(f.name for f in side.find(Op.FUNCTION)) for side in (tree, other))
    kinds = {"log": "a missing logarithm", "sqrt": "a missing root"}
    return {what: 3.25 for name, what in kinds.items() if theirs[name] > ours[name]}


def _negated(tree: Node) -> Node:
    """`b - a` for `a - b`, and not `-(a - b)`."""
    if tree.op is not Op.ADD:
        return negate(tree)
    terms = [term.args[0] if term.op is Op.NEG else negate(term) for term in tree.args]
    return add(*(terms[::-1] if len(terms) == 2 and terms[1].op is not Op.NEG else terms))


def _missing_factors(term: Node, tree: Node, symbols: Sequence[Node]) -> Iterator[Edit]:
    is_reciprocal = term.op is Op.DIV and term.args[0] == ONE
    for factor in (s for s in symbols[:3] if s.name not in _COUNTING):
        if is_reciprocal:
            yield Edit(term.args[0], factor, "a missing factor", 8, telling=False)
        elif factor not in tree.free:
            yield Edit(term, multiply(factor, term), "a missing factor", 8, telling=False)


def _exchanges(tree: Node, other: Node) -> Iterator[Edit]:
    """Two symbols, each written for the other throughout a numerator or a side."""
    for part in (tree.args[0], tree) if tree.op is Op.DIV else (tree,):
        written = (n for n in part.find(Op.SYMBOL) if n in part.free and n not in part.subscripts)
        for first, second in combinations(list(dict.fromkeys(written))[:4], 2):
            new = substitution.substitute(part, {first: second, second: first})
            if other not in new.walk():  # that would only say that the other side is itself
                yield Edit(part, new, "two symbols exchanged", 8, telling=False)


def _repeats(node: Node, parent: Node, other: Node) -> Iterator[Edit]:
    """What comes out of a sum or a product over n terms comes out n times."""
    ranged = {
        (n.op, n.args[3]) for n in other.find(Op.SUM, Op.PRODUCT) if n.args[3].op is Op.SYMBOL
    }
    for op, size in sorted(ranged, key=repr) if not node.has(Op.SUM, Op.PRODUCT) else ():
        if op is Op.PRODUCT and parent.op is Op.MUL and node.op is not Op.POW:
            yield Edit(node, power(node, size), "a missing power", 4)
        elif op is Op.SUM and parent.op is not Op.MUL:
            first = node.args[0] if node.op is Op.MUL else node
            if first.op is Op.DIV and first.args[0] == ONE:
                yield Edit(first.args[0], size, "a missing factor", 4)
            else:
                yield Edit(node, multiply(size, node), "a missing factor", 4)


def _places(
    node: Node, parent: Node | None, bound: tuple[Node, ...]
) -> Iterator[tuple[Node, Node | None, tuple[Node, ...]]]:
    if (
        not node
        or node.op in (Op.LABEL, Op.SEPARATOR, Op.OPAQUE)
        or INFINITY in (node, *node.args[:1])
    ):
        return
    yield node, parent, bound
    if node.op in (Op.SYMBOL, Op.SPECIAL, Op.INDICATOR):
        return
    if node.op is Op.RELATION and (parent is None or parent.op is not Op.PROBABILITY):
        return
    if node.op in RANGED:  # most edits of a range would only empty it
        yield from _places(node.args[0], node, (*bound, *node.bound))
        return
    inner = (*bound, *node.bound)
    for place, arg in enumerate(node.args):
        is_variable = place == 1 and (node.bound or node.op is Op.DERIVATIVE)
        if not (
            is_variable
            or (node.op is Op.RELATION and node.name == "=" and arg.op is not Op.NUMBER)
            or (place == 0 and (node.op in CALLS or node.op is Op.MOMENT))
        ):
            yield from _places(arg, node, inner)


def _around(node: Node, parent: Node | None) -> Iterator[Edit]:
    """Edits that keep `node` whole."""
    place = parent.op if parent else None
    if node.op is Op.NEG:
        if not (place is Op.POW and node == MINUS_ONE):  # that exponent is dropped instead
            yield Edit(node, node.args[0], "a sign", 0)
    elif parent and place is Op.ADD:
        yield Edit(node, negate(node), "a sign", 0.25 * (node is parent.args[0]))
    elif place in (Op.FUNCTION, Op.POW) and node.op in (Op.MUL, Op.DIV):
        yield Edit(node, negate(node), "a sign", 2)
    if (place is Op.PROBABILITY and node.op is Op.SYMBOL) or (
        place in RANGED and parent and node is not parent.args[0]
    ):
        return
    is_base = parent is not None and place is Op.POW and node is parent.args[0]
    is_valued = node.op in _VALUED or (node.op in (Op.MUL, Op.DIV) and place in _HOSTS)
    if is_valued and not is_base and not (place is Op.DERIVATIVE and node.op is Op.SYMBOL):
        yield from _powers(node, parent)
    if node.op is Op.NUMBER and node.name not in "01" and place in (Op.MUL, Op.ADD, Op.DIV):
        yield Edit(node, power(node, TWO), "a missing square", 4)
        yield Edit(node, function("sqrt", node), "a missing root", 5)
    if place in (Op.ADD, Op.NEG, None, Op.DIV, Op.FUNCTION) and node.op not in (Op.NEG, Op.NUMBER):
        is_fraction = node.op is Op.DIV or (node.op is Op.MUL and node.args[0].op is Op.DIV)
        if not (node.op is Op.MUL and node.args[0].op is Op.NUMBER):
            yield Edit(node, multiply(TWO, node), "a missing factor", 3.5 + is_fraction / 2)
        if place is not Op.DIV:
            yield Edit(node, divide(node, TWO), "a missing factor", 4.5)
    is_body = node.op in (Op.MUL, Op.DIV) and place in (Op.SUM, Op.MOMENT, Op.DERIVATIVE)
    if (is_valued or is_body or node.op is Op.POW) and node.name != "log" and not is_base:
        yield Edit(node, function("log", node), "a missing logarithm", 5)
        if node.op is not Op.POW:
            yield Edit(node, function("sqrt", node), "a missing root", 5)
    if (
        node.op is Op.SYMBOL
        and not node.args
        and node.name in _COUNTING | {"x", "y"}
        and place is Op.DIV
    ):
        yield Edit(node, function("factorial", node), "a missing factorial", 5)
    if node.op is Op.SYMBOL and place is Op.MUL and may_be_array(node):
        yield Edit(node, Node(Op.TRANSPOSE, (node,)), "a missing transpose", 6, is_oblong(node))


def _powers(node: Node, parent: Node | None) -> Iterator[Edit]:
    """A square or an inverse that was left out, written as an author would."""
    if node.op is Op.FUNCTION and node.name in ("exp", "sqrt"):
        return  # an edit of its argument, or taking the root away, does as much
    yield Edit(node, power(node, TWO), "a missing square", 3)
    if parent is None and node.op is Op.SYMBOL and not may_be_array(node):
        yield Edit(node, divide(ONE, node), "a missing inverse", 3)
    elif node.op is not Op.DIV:
        yield Edit(node, power(node, MINUS_ONE), "a missing inverse", 3)


def _within(
    node: Node, parent: Node | None, bound: tuple[Node, ...], symbols: Sequence[Node]
) -> Iterator[Edit]:
    match node.op:
        case Op.NUMBER if (value := integer_value(node)) is not None:
            yield from _numbers(node, value, parent)
        case Op.POW:
            yield Edit(node, node.args[0], "an exponent", 1.5)
            if integer_value(node.args[1]) is None:
                yield from _exponent(node.args[1])
        case Op.DIV:
            turned = node.args[1] if node.args[0] == ONE else node.with_args(node.args[::-1])
            yield Edit(node, turned, "a fraction upside down", 3)
            if node.args[0] != ONE or parent is None or parent.op is not Op.MUL:
                rank = 2 if node.args[1].op is Op.NUMBER else 4
                yield Edit(node, node.args[0], "a denominator", rank, telling=not node.args[1].free)
        case Op.TRANSPOSE:
            yield Edit(node, node.args[0], "a transpose", 6, is_oblong(node.args[0]))
        case Op.SUM | Op.PRODUCT:
            yield from _ranged(node)
        case Op.ADD | Op.MUL:
            yield from _parts(node)
            if node.op is Op.MUL:
                yield from of_product(node)
        case Op.FUNCTION if node.name in ("sqrt", "log", "exp"):
            yield Edit(node, node.args[0], f"a stray {node.name}", 5)
        case Op.FUNCTION if node.name in ("gamma", "digamma", "factorial"):
            for amount in (1, -1):
                yield Edit(node.args[0], shift(node.args[0], amount), "an argument off by one", 4)
        case Op.FUNCTION if node.name == "binomial":
            for arg, amount in ((arg, amount) for arg in node.args for amount in (1, -1)):
                yield Edit(arg, shift(arg, amount), "an argument off by one", 4, telling=False)
        case Op.INTEGRAL:
            for other in sorted(node.free, key=repr):
                if other in symbols[:3] and not other.args:
                    yield Edit(node.args[1], other, "the variable of an integral", 6)
        case Op.CALL:
            if "^" not in (head := node.args[0]).name:
                inverse = Node(Op.SYMBOL, head.args, decorate(head.name, "%s^{-1}"))
                yield Edit(head, inverse, "a missing inverse", 3)
            yield from (
                Edit(node.args[0], f, SYMBOL, 7, telling=False)
                for f in symbols
                if f.name in "fgh" and f != node.args[0]
            )
        case Op.SYMBOL:
            yield from _symbol(node, bound, symbols)


def _numbers(node: Node, value: int, parent: Node | None) -> Iterator[Edit]:
    place = parent.op if parent else None
    across = [integer_value(a) for a in parent.args if a is not node] if parent else []
    for new in dict.fromkeys((value - 1, value + 1, 2 * value, value // 2)):
        is_idle = new <= 1 and _is_factor_or_exponent(node, parent)
        is_idle |= not new and place in (Op.ADD, Op.NEG)
        if new != value and (new > 0 or value == 1) and not is_idle:
            is_unreduced = place is Op.DIV and math.gcd(new, next(iter(across), 1) or 1) > 1
            rank = 5 if not new else 2 if is_unreduced else 1
            is_value = place is Op.RELATION  # of a variable, for which 0 is as good as 1
            rank = 1 if is_value else rank
            yield Edit(node, number(new), "a number", rank, telling=bool(new and value) or is_value)


def _exponent(exponent: Node) -> Iterator[Edit]:
    if exponent.op is not Op.NEG:
        yield Edit(exponent, _negated(exponent), "a sign", 2)
    if exponent.op in (Op.SYMBOL, Op.ADD):
        for amount in (-1, 1):  # a shift of the index would do as much, so it proves nothing
            yield Edit(exponent, shift(exponent, amount), "an exponent", 5, telling=False)


def _is_factor_or_exponent(node: Node, parent: Node | None) -> bool:
    """Whether nobody would write a 1 in its place."""
    if parent is None or parent.op not in (Op.MUL, Op.POW, Op.DIV):
        return False
    return parent.op is Op.MUL or node is parent.args[1]


def _ranged(node: Node) -> Iterator[Edit]:
    low, high = node.args[2:4]
    other = Op.SUM if node.op is Op.PRODUCT else Op.PRODUCT
    yield Edit(node, Node(other, node.args), "a sum for a product", 3)
    for index in sorted(node.args[0].free - {node.args[1]}, key=repr):
        if index.name in _COUNTING and not index.args and node.args[1] not in node.args[0].free:
            yield Edit(node.args[1], index, "the index of a sum", 3)
    inner = node.args[0]
    if inner.op is node.op and inner.args[1].op is Op.SEQUENCE and node.args[1].args:
        index = node.args[1]
        yield Edit(node, inner, "a repeated sum", 3)
        yield Edit(
            index,
            index.with_args([shift(index.args[0], -1), *index.args[1:]]),
            "the index of a sum",
            3,
        )
    if low == node.args[1]:
        yield Edit(low, ONE, "the range of a sum", 1)
    for end in (low, high):
        if end and end != INFINITY:
            for amount in (-1, 1, -2, 2)[: 4 if end.op is Op.ADD else 2]:
                yield Edit(
                    end, shift(end, amount), "the range of a sum", 5, telling=abs(amount) == 2
                )


def _parts(node: Node) -> Iterator[Edit]:
    join = add if node.op is Op.ADD else multiply
    for place, part in enumerate(node.args):
        rest = (*node.args[:place], *node.args[place + 1 :])
        what = "an extra term" if node.op is Op.ADD else "an extra factor"
        yield Edit(
            node,
            join(*rest),
            what,
            2 if part.op is Op.NUMBER and node.op is Op.MUL else 8 if part.free else 4,
            telling=not part.free and not part.has(Op.CALL),
        )
        if node.op is Op.MUL and part.op is Op.ADD:
            yield from _misplaced_brackets(node, place)
        if node.op is Op.MUL and place:
            split = add(multiply(*node.args[:place]), multiply(*node.args[place:]))
            if part.size > 3:
                yield Edit(node, split, "a missing plus sign", 6)


def _misplaced_brackets(product: Node, place: int) -> Iterator[Edit]:
    """A factor before a sum that belongs to one of its terms only."""
    terms = product.args[place].args
    for outside in range(min(place, 2)):
        for which in (0, len(terms) - 1):
            scaled = multiply(product.args[outside], terms[which])
            factors = list(product.args)
            factors[place] = add(*terms[:which], scaled, *terms[which + 1 :])
            del factors[outside]
            yield Edit(product, multiply(*factors), "a misplaced bracket", 5)


def _symbol(node: Node, bound: tuple[Node, ...], symbols: Sequence[Node]) -> Iterator[Edit]:
    indices = [v for v in bound if not v.args]
    indices += [s for s in symbols if s.name in _COUNTING and not s.args and s not in indices]
    for place, script in enumerate(node.args):
        for index in indices:
            if script.op is Op.SYMBOL and script != index:
                scripts = (*node.args[:place], index, *node.args[place + 1 :])
                yield Edit(node, node.with_args(scripts), INDEX, 5, telling=False)
    for other in dict.fromkeys((*symbols, *bound)):
        if (
            other != node
            and (other.name not in "fgh" or other in bound)
            and (other.name not in INDEX_LETTERS or node.name in INDEX_LETTERS)
        ):
            yield _swap(node, other, bound)
    if node.args:
        names = dict.fromkeys(other.name for other in symbols if other.key[1:] == node.key[1:])
        for renamed in (Node(Op.SYMBOL, node.args, name) for name in names if name != node.name):
            if renamed not in symbols:
                yield _swap(node, renamed, bound)


def _swap(node: Node, other: Node, bound: tuple[Node, ...]) -> Edit:
    is_member = plain(other.name) == plain(node.name)
    if is_member and any(other.args == (*node.args, index) for index in bound):
        return Edit(node, other, "a missing index", 5)
    return Edit(node, other, SYMBOL, 7, telling=False)


def _everywhere(tree: Node, edits: Sequence[Edit]) -> Iterator[Edit]:
    """A slip is often copied: each edit of a repeated part, made wherever that part stands."""
    counts = Counter(node for node in tree.walk() if node.op in (Op.SYMBOL, Op.POW))

    for edit in {(e.old, e.new): e for e in reversed(edits) if counts[e.old] > 1}.values():
        if edit.what in (SYMBOL, INDEX, "a missing index", "an exponent"):
            yield edit._replace(rank=edit.rank + 1, is_repeated=True)
