"""A result, its claims and their rows. All mathematics is TeX that the checker reads.

A claim's `numeric`, `law` and `draws` are an implementation that owes nothing to the TeX. Their
arguments are named after the symbols, without backslashes and braces: `mu_0` for `\\mu_0`,
`lambda_` for `\\lambda`, and `x_n` for all the `x_n`, stacked along the first axis.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derive.derivations.domains import Domain
    from derive.derivations.formula import Formula

SIGNS = ("=", r"\propto", r"\le", r"\ge")

Implementation = Callable[..., Any]


@dataclass(frozen=True)
class Cite:
    """An earlier result, with TeX for those of its symbols that stand for something else here."""

    id: str
    where: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """A row `sign tex`, with its reason in words, the results that it cites, or both."""

    tex: str
    because: str = ""
    _: KW_ONLY
    by: str | Cite | Sequence[str | Cite] = ()
    sign: str = "="

    def __post_init__(self) -> None:
        if self.sign not in SIGNS:
            raise ValueError(f"the sign of a row is one of {', '.join(SIGNS)}, not {self.sign}")
        if not (self.because or self.by):
            raise ValueError(f"the row {self.tex} needs a reason: give `because` or `by`")

    @property
    def citations(self) -> tuple[Cite, ...]:
        cited = [self.by] if isinstance(self.by, str | Cite) else self.by
        return tuple(Cite(one) if isinstance(one, str) else one for one in cited)


@dataclass(frozen=True)
class Claim:
    r"""A chain from `start` through `steps`: an identity, a limit, a proportion or an inequality.

    `says` introduces it in words. `variables` are the symbols in which a row with `\propto` or
    `+ \text{const}` keeps its ratio or difference. `numeric(*symbols)` gives the value of the last
    row, and `draws(rng, size, *symbols)` gives independent draws whose mean it is. `drawn_at` fixes
    scalar symbols for the draws, such as a tail index at which they have a variance.
    """

    start: str
    steps: Sequence[Step]
    _: KW_ONLY
    says: str = ""
    variables: Sequence[str] = ()
    numeric: Implementation | None = None
    draws: Implementation | None = None
    drawn_at: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.steps:
            raise ValueError(f"the claim about {self.start} has no rows")
        if len({step.sign for step in self.steps} - {"="}) > 1:
            raise ValueError(f"the claim about {self.start} mixes signs, so it shows nothing")
        if isinstance(self.variables, str):
            object.__setattr__(self, "variables", (self.variables,))

    @property
    def distribution(self) -> Implementation | None:
        """The `law` of a density."""
        return self.law if isinstance(self, Density) else None

    @property
    def formula(self) -> str:
        """The last row."""
        return self.steps[-1].tex

    @property
    def sign(self) -> str:
        """How the start compares with the last row."""
        return next((step.sign for step in self.steps if step.sign != "="), "=")

    @property
    def tex(self) -> str:
        """The claim without its derivation."""
        return f"{self.start} {self.sign} {self.formula}"

    @property
    def chain(self) -> str:
        """The claim with every row, on one line."""
        return " ".join([self.start, *(f"{step.sign} {step.tex}" for step in self.steps)])


@dataclass(frozen=True)
class Definition(Claim):
    """One row that gives the name `start` its meaning. Later claims may use the name."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.steps) > 1 or self.sign != "=":
            raise ValueError(f"the definition of {self.start} must be one row with =")

    @property
    def chain(self) -> str:
        return f"{self.start} := {self.formula}"


@dataclass(frozen=True, kw_only=True)
class Density(Claim):
    """A chain whose last row is a normalised density, or a probability, of `variables`.

    `law(*symbols)` gives a distribution with `density` and `sample`, and the row is checked against
    both. Here `draws` are values of the variables, and replace the law's own.
    """

    law: Implementation | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.variables:
            raise ValueError(f"the density {self.start} needs its `variables`")


@dataclass(frozen=True, kw_only=True)
class Maximum(Claim):
    """The objective `start` is greatest where `variables` have the values `at`.

    The rows lead from the objective, by = and ≤, to its value there.
    """

    at: Sequence[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.at, str):
            object.__setattr__(self, "at", (self.at,))
        if self.sign != r"\le" or len(self.at) != len(self.variables) or not self.at:
            raise ValueError(f"the maximum of {self.start} needs a row with ≤, and a point `at`")


@dataclass(frozen=True)
class Simulated:
    """A limit theorem, `tex`, that algebra cannot prove. `run()` gives a `Simulation` of it."""

    tex: str
    run: Callable[[], Any]
    _: KW_ONLY
    says: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A statement with its conditions and derivation.

    For one plain claim give `start`, `steps`, `numeric` and `draws`; otherwise give `claims`.
    `statement` is the result in words. `informal` names a part of the argument that is in words
    alone, and keeps the result from being called proved. `ranges` overrides `domains`.
    """

    id: str
    title: str
    _: KW_ONLY
    statement: str = ""
    given: Sequence[str] = ()
    claims: Sequence[Claim | Simulated] = ()
    informal: str = ""
    ranges: Mapping[str, Domain] = field(default_factory=dict)
    start: InitVar[str] = ""
    steps: InitVar[Sequence[Step]] = ()
    numeric: InitVar[Implementation | None] = None
    draws: InitVar[Implementation | None] = None

    def __post_init__(
        self,
        start: str,
        steps: Sequence[Step],
        numeric: Implementation | None,
        draws: Implementation | None,
    ) -> None:
        first = [Claim(start, steps, numeric=numeric, draws=draws)] if start else []
        object.__setattr__(self, "claims", (*first, *self.claims))
        if isinstance(self.given, str):
            object.__setattr__(self, "given", (self.given,))
        if not self.claims:
            raise ValueError(f"{self.id} claims nothing: give `start` and `steps`, or `claims`")

    @property
    def chains(self) -> tuple[Claim, ...]:
        """The claims that have rows."""
        return tuple(claim for claim in self.claims if isinstance(claim, Claim))

    @property
    def is_simulated(self) -> bool:
        return len(self.chains) < len(self.claims)

    @property
    def main(self) -> Claim | None:
        """The claim whose last row is the result's formula: the first that has rows."""
        return next(iter(self.chains), None)

    @property
    def citations(self) -> tuple[Cite, ...]:
        return tuple(c for claim in self.chains for step in claim.steps for c in step.citations)

    @property
    def tex(self) -> str:
        """The statement in TeX."""
        return r", \qquad ".join(claim.tex for claim in self.claims)

    @cached_property
    def _formula(self) -> Formula:
        from derive.derivations.formula import Formula  # reading TeX is slow to import

        return Formula(self)

    @property
    def formula(self) -> str:
        """The last row of the main claim in TeX, with the definitions put in."""
        return self._formula.tex

    @property
    def answer(self) -> str:
        """The last row of the main claim, as it is written."""
        return self._formula.claim.formula

    @property
    def domains(self) -> dict[str, Domain]:
        """The parameters of `formula` in order, by their TeX, each with a bounded domain."""
        return self._formula.domains

    @property
    def sympy(self) -> Any:
        """`formula` as a SymPy expression."""
        return self._formula.sympy

    def __call__(self, *values: Any, **named: Any) -> Any:
        """`formula` at parameters given in the order of `domains` or by name, rounded to floats."""
        return self._formula(*values, **named)

    def __repr__(self) -> str:
        return f"<Result {self.id}: {self.tex}>"

    def _repr_markdown_(self) -> str:
        from derive.reports.derivation.display import display_result

        return display_result(self)
