"""Properties that a failing step might lean on, though the text does not state them here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from derive.context.declarations import Declarations
from derive.context.domains import BINARY, INTEGER, NEGATIVE, SIMPLEX, Domain, family
from derive.context.reading import Reading
from derive.context.setting import Setting
from derive.expression.substitution import substitute
from derive.expression.tree import ABSENT, ONE, ZERO, Node, Op, function, relation, subtract, symbol
from derive.tex.printer import to_tex
from derive.verdicts.comparison import Status
from derive.verdicts.links import Attempt, Link

_MOST_OWNERS = 4
_OF_MATRICES = {
    "symmetric": (Domain("symmetric"), r"%s = %s^\top"),
    "idempotent": (Domain("projection"), r"%s^2 = %s"),
    "orthogonal": (Domain("orthonormal"), r"%s^\top %s = I"),
}


class Supposition(NamedTuple):
    """`names` are the properties whose cue words would be a sign of it. `hint` declares it."""

    names: tuple[str, ...]
    owners: tuple[Node, ...]
    hint: str


def mending(link: Link, failure: Attempt) -> Iterator[Supposition]:
    """The suppositions under which the reading of `failure` holds."""
    assert failure.trial is not None
    setting, reading = failure.trial.setting, failure.reading
    hopeful = Link(link.sign, link.left, link.right, link.context, supposes=True)
    outcome = hopeful.attempt(reading).outcome
    if outcome.status is Status.CONDITIONAL:
        is_independence = "independent" in outcome.assumption
        names = ("independent", "i.i.d.", "uncorrelated", "Markov chain") if is_independence else ()
        yield Supposition(names or ("positive", "non-negative"), (), outcome.assumption)
    for supposition, domains in _domains(setting):
        narrowed = _with_domains(link.context.declarations, domains)
        if hopeful.attempt(reading, narrowed).holds:
            yield supposition
    for supposition, other in _equations(setting, reading):
        if hopeful.attempt(other).outcome.status in (Status.HOLDS, Status.CONDITIONAL):
            yield supposition


def _with_domains(declared: Declarations, domains: dict[Node, Domain]) -> Declarations:
    stated = declared.domains | {family(owner): domain for owner, domain in domains.items()}
    return replace(declared, domains=stated)


def _members(setting: Setting, dimensions: int) -> list[Node]:
    """One symbol of each family that has so many dimensions, and is no index."""
    shapes = setting.shapes.symbols
    found = {
        family(member): member
        for member in sorted(setting.free, key=repr)
        if sum(map(bool, shapes.get(member.key, ()))) == dimensions
        and setting.domain(family(member)).kind not in ("index", "size")
    }
    return list(found.values())[:_MOST_OWNERS]


def _domains(setting: Setting) -> Iterator[tuple[Supposition, dict[Node, Domain]]]:
    nodes = [node for tree in setting.trees for node in tree.walk()]
    rounds = any(node.name in ("floor", "ceil") for node in nodes if node.op is Op.FUNCTION)
    bases = {family(m) for n in nodes if n.op is Op.POW for m in n.args[0].free}
    for member in _members(setting, 0):
        tex, choices = to_tex(member), []
        is_bounded = family(member) in setting.declarations.domains or member.name[0] == "\\"
        is_datum = family(member) in bases and bool(member.args or member.name.isupper())
        if (is_datum or setting.has(Op.INDICATOR)) and not is_bounded:
            choices.append(("binary", BINARY, rf"{tex} \in \{{0, 1\}}"))
            choices.append(("binary", Domain("integer", values=(-1, 1)), rf"{tex} \in \{{-1, 1\}}"))
        if rounds:
            choices.append(("integer", INTEGER, rf"{tex} \in \mathbb{{Z}}"))
        if setting.has(Op.BARS):
            choices.append(("negative", NEGATIVE, f"{tex} < 0"))
        if member.subscripts and setting.has(Op.SUM):
            choices.append(
                ("sums to one", SIMPLEX, rf"\sum_{{{to_tex(member.args[-1])}}} {tex} = 1")
            )
        for name, domain, hint in choices:
            yield Supposition((name,), (member,), hint), {member: domain}
    matrices = _members(setting, 2)
    for name, (domain, pattern) in _OF_MATRICES.items():
        for group in [
            *((member,) for member in matrices),
            *[tuple(matrices)] * (len(matrices) > 1),
        ]:
            hint = ", ".join(pattern % (to_tex(member), to_tex(member)) for member in group)
            yield Supposition((name,), group, hint), dict.fromkeys(group, domain)
    if len(matrices) > 1:  # diagonal matrices commute
        first, second = map(to_tex, matrices[:2])
        commuting = Supposition(
            ("commuting",), tuple(matrices), f"{first} {second} = {second} {first}"
        )
        yield commuting, dict.fromkeys(matrices, Domain("diagonal"))


def _equations(setting: Setting, reading: Reading) -> Iterator[tuple[Supposition, Reading]]:
    def having(equation: Node) -> Reading:
        return replace(reading, constraints=(*reading.constraints, equation))

    p, q = symbol("p"), symbol("q")
    if {p, q} <= setting.free:
        left, right = (
            substitute(side, {q: subtract(ONE, p)}) for side in (reading.left, reading.right)
        )
        yield Supposition((), (q,), "q = 1 - p"), replace(reading, left=left, right=right)
    vectors = _members(setting, 1)
    if len(vectors) == 2 and not setting.random:
        equation = relation("=", function("inner", *vectors), ZERO)
        yield (
            Supposition(("perpendicular", "orthogonal"), tuple(vectors), to_tex(equation)),
            having(equation),
        )
    random = [m for m in (*_members(setting, 0), *vectors) if family(m) in setting.random]
    for member in random:
        mean = Node(Op.MOMENT, (ABSENT, member), "E")
        centred = {member: subtract(member, mean)}
        left, right = (substitute(side, centred) for side in (reading.left, reading.right))
        hint = to_tex(relation("=", mean, ZERO))
        yield Supposition(("centred",), (member,), hint), replace(reading, left=left, right=right)


def spoken(assumption: str) -> str:
    if "independent" in assumption:
        return "the variables are independent"
    return re.sub(r"^\\text\{(.*)\}$", r"\1", assumption)
