"""The first witness: a proof of each row, by the prover's rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain

from derive.context.dimensions import ShapeError
from derive.context.setting import Setting
from derive.derivations.evidence import LEVELS
from derive.derivations.worksheet import Worksheet
from derive.expression.tree import Node
from derive.symbolic.prover import Proof, prove
from derive.tex import vocabulary as words
from derive.verdicts.claims import make_claim
from derive.verdicts.comparison import Trial
from derive.verdicts.proof import form_of

Lemmas = Sequence[tuple[Node, Node]]

_NO_BOUNDS = words.EQUALS | {r"\sim"}


def prove_row(
    sheet: Worksheet,
    trial: Trial,
    sign: str,
    written: tuple[Node, Node],
    variables: Sequence[Node],
    lemmas: Callable[[], Lemmas],
    seconds: float,
) -> Proof:
    """The best proof of a row: as it was confirmed, or with all definitions and `lemmas`.

    The reading that the numbers met first may be a detour, so the row is also tried as `written`.
    """
    claim = trial.claim
    if (form := form_of(claim.form, sign)) is None:
        return Proof("none")
    conditions = [c.map(sheet.expand) for c in sheet.conditions if c.name not in _NO_BOUNDS]

    def attempt(left: Node, right: Node, setting: Setting, known: Lemmas = ()) -> Proof:
        return prove(
            left,
            right,
            setting,
            form=form,
            variables=variables,
            lemmas=known,
            conditions=conditions,
            seconds=seconds,
        )

    proofs = [attempt(claim.left, claim.right, trial.setting)]
    for row, cited in ((claim, lemmas), (make_claim(sign, *written), list)):
        if proofs[-1].level == "proved":
            break
        sides, known = (sheet.expand(row.left), sheet.expand(row.right)), cited()
        if known or sides != (claim.left, claim.right):
            with suppress(ShapeError):
                setting = Setting(sides, sheet.scope.declarations, extras=list(chain(*known)))
                proofs.append(attempt(*sides, setting, known))
    return max(proofs, key=lambda proof: LEVELS.index(proof.level))
