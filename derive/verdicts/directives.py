"""The `derive:` comments by which an author tells the judge what to leave alone."""

from collections.abc import Sequence

from derive.context.roles import Role
from derive.context.statements import Passage, Statement
from derive.documents.model import Block, Directive, Formula
from derive.verdicts.decision import NO_WITNESS
from derive.verdicts.records import Verdict
from derive.verdicts.rulings import Ruling

SKIPPED = Ruling(Verdict.GIVEN, "the author asks for it to be skipped", role=Role.ASSUMPTION)
_VERBS = ("assume", "skip", "off", "on", "reset", "claims")
_CLAIMED_SIGNS = ("=", r"\propto", r"\le", r"\ge")


class Directives:
    """What the comments so far ask for. `assume` and `reset` are the scope's to obey."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._is_off = False
        self._skips_next = False
        self._claims_all = False
        self._inside: set[int] = set()  # by identity
        self._lines: set[tuple[int | None, int]] = set()
        formula = None
        for block in blocks:
            if isinstance(block, Formula):
                formula = block
            elif (
                isinstance(block, Directive)
                and block.verb == "skip"
                and formula is not None
                and formula.source is block.source
                and block.start < formula.end
            ):
                self._inside.add(id(block))
                self._lines.add((block.source.cell, block.source.position(block.start)[0]))

    def obey(self, passage: Passage, directive: Directive) -> str | None:
        """Take in `directive`; what is wrong with it, if anything is."""
        if directive.verb not in _VERBS:
            return f"'derive: {directive.verb}' is not known; use {', '.join(_VERBS)}"
        if directive.verb == "skip":
            self._skips_next = id(directive) not in self._inside
        elif directive.verb == "claims":
            self._claims_all = True
        elif directive.verb in ("off", "on"):
            self._is_off = directive.verb == "off"
        errors = (side.error for s in passage.statements if s.signs for side in s.sides)
        error = passage.error or max(errors, default="")
        return f"an assumption cannot be read: {error}" if error else None

    def skips(self, passage: Passage) -> bool:
        """Whether a whole formula is skipped. One with a relation uses up a pending `skip`."""
        is_skipped = self._is_off or self._skips_next
        if any(statement.signs for statement in passage.statements):
            self._skips_next = False
        return is_skipped

    def amend(self, statement: Statement, place: int, ruling: Ruling) -> Ruling:
        sign, source = statement.signs[place], statement.source
        if ruling is SKIPPED or (source.cell, source.position(sign.span[0])[0]) in self._lines:
            return SKIPPED
        is_claimed = self._claims_all and statement.formula.display and sign.text in _CLAIMED_SIGNS
        if is_claimed and ruling.verdict is Verdict.GIVEN:
            return Ruling(
                Verdict.DOUBTFUL, "it is claimed, but was not found to hold", code=NO_WITNESS
            )
        return ruling
