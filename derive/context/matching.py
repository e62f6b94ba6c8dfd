"""Finds where the left side of a definition occurs, and with which arguments."""

from __future__ import annotations

from derive.context.notation import INDEX_LETTERS
from derive.expression.names import is_capital, letter, plain
from derive.expression.tree import RANGED, ZERO, Node, Op, remembered, split_arguments

Bindings = dict[Node, Node]
Valued = tuple[str, Node]  # the letter of a random variable, and its value


def match(pattern: Node, node: Node, variables: frozenset[Node], bindings: Bindings) -> bool:
    """Whether `node` is `pattern` with trees for its `variables`, which are put in `bindings`."""
    if pattern.op is Op.SYMBOL and pattern in variables:
        if node.op in (Op.LABEL, Op.UPPER):  # an iterate is no entry
            return node.name == pattern.name
        return bindings.setdefault(pattern, node) == node
    if pattern.op is not node.op or len(pattern.args) != len(node.args):
        return False
    if pattern.op is Op.SYMBOL:
        if plain(pattern.name) != plain(node.name):
            return False
        # x_0 is a starting value or a prior, and no member of the family x_n.
        pairs = zip(pattern.args, node.args, strict=True)
        if any(ours in variables and theirs == ZERO for ours, theirs in pairs):
            return False
    elif pattern.name != node.name and pattern.op not in (Op.MUL, Op.TUPLE):
        return False
    if pattern.op in RANGED or pattern.op is Op.INTEGRAL:
        variables = variables.union(pattern.bound)
    if (
        pattern.op is Op.CALL
        and pattern.args[0].name != node.args[0].name
        and plain(pattern.args[0].name) != plain(node.args[0].name)
    ):
        return False
    return all(
        (ours.op is theirs.op is Op.SEPARATOR) or match(ours, theirs, variables, bindings)
        for ours, theirs in zip(pattern.args, node.args, strict=True)
    )


def variable_name(node: Node) -> str:
    while node.op in (Op.POW, Op.SEQUENCE):
        node = node.args[0]
    if node.op in (Op.MUL, Op.DIV, Op.NEG) and len(node.free) == 1:
        (node,) = node.free
    name = letter(node.name) if node.op is Op.SYMBOL else ""
    name = "k" if name in INDEX_LETTERS else name
    return name if name.startswith("\\") else name.lower()


@remembered
def valued(probability: Node) -> tuple[str, list[Valued], list[Valued]]:
    """The measure, variables and conditions of `p(x|y)`, `f_X(x)` or `P(X=x)`, in one form."""
    head, *args = probability.args
    before, after = split_arguments(args)

    def pair(item: Node) -> Valued:
        if item.op is Op.RELATION and item.name == "=":
            return variable_name(item.args[0]), item.args[1]
        return variable_name(item), item

    subjects, conditions = [pair(item) for item in before], [pair(item) for item in after]
    measure = "p" if head.name == "f" else head.name
    named = [c.lower() for s in head.args for c in s.name if c.isalpha() and s.name[0].isupper()]
    if named and len(named) >= len(subjects):
        subjects = [(name, value) for name, (_, value) in zip(named, subjects, strict=False)]
    elif head.args:
        measure += repr(head.args)
    return measure, subjects, conditions


def match_probability(pattern: Node, node: Node, subjects: set[str], bindings: Bindings) -> bool:
    """As `match`. A condition may be left out if it is a parameter: none of the `subjects`."""
    (measure, ours, our_conditions), (other, theirs, their_conditions) = map(
        valued, (pattern, node)
    )
    if measure != other or len(ours) != len(theirs):
        return False
    if len(ours) == 1 and not theirs[0][0] and theirs[0][1].op not in (Op.RELATION, Op.LOGIC):
        theirs = [(ours[0][0], theirs[0][1])]
    names = [{name for name, _ in conditions} for conditions in (our_conditions, their_conditions)]
    if (names[0] ^ names[1]) & (subjects | {""}):
        return False
    shared = names[0] & names[1]
    if _speak_of_others(pattern, node, names[0] ^ names[1]):
        return False
    for pair in ((ours, theirs), (our_conditions, their_conditions)):
        mine, yours = (
            sorted(
                (p for p in side if side in (ours, theirs) or p[0] in shared), key=lambda p: p[0]
            )
            for side in pair
        )
        if [name for name, _ in mine] != [name for name, _ in yours]:
            return False
        if not all(
            _match_value(a, b, bindings) for (_, a), (_, b) in zip(mine, yours, strict=True)
        ):
            return False
    return True


def _speak_of_others(pattern: Node, node: Node, left_out: set[str]) -> bool:
    """Whether their events are of variables with other labels, or one is given a further event."""
    ours, theirs = (
        {variable_name(e.args[0]): e.args for e in p.args[1:] if e.name == "=" and e.args}
        for p in (pattern, node)
    )
    events = (ours | theirs).items()
    if any(
        name in left_out and is_capital(letter(_base(e[0]).name)) and not e[1].free
        for name, e in events
    ):
        return True
    pairs = ((_base(ours[name][0]), _base(theirs[name][0])) for name in ours.keys() & theirs.keys())
    return any(_upper(first) != _upper(second) for first, second in pairs)


def _base(node: Node) -> Node:
    return node.args[0] if node.op is Op.POW else node


def _upper(member: Node) -> list[str]:
    return [s.args[0].name for s in member.args if s.op is Op.UPPER and not s.free]


def _match_value(ours: Node, theirs: Node, bindings: Bindings) -> bool:
    if ours == theirs:
        return ours.op is not Op.SYMBOL or bindings.setdefault(ours, ours) == ours
    if ours.op is Op.SYMBOL:
        if theirs.op is Op.SYMBOL and is_capital(ours.name) != is_capital(theirs.name):
            return False  # a data set X is not a point x
        if theirs.op is Op.SEQUENCE or any(s.op is Op.SLICE for s in (*ours.args, *theirs.args)):
            return False
        if ours.args:
            indices = frozenset(s for script in ours.args for s in script.free)
            return bool(indices) and match(ours, theirs, indices, bindings)
        if any(script.op is Op.LABEL for script in theirs.args) and letter(theirs.name) in "xyz":
            return False
    variables = frozenset(
        s for s in ours.free if not letter(s.name).isupper() or ours.op is Op.SYMBOL
    )
    return match(ours, theirs, variables, bindings)
