"""`find` and `family`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derive.expression.tree import Node, Op
from derive.recipes.derivation import Derivation
from derive.recipes.differentiation import differentiate
from derive.recipes.exponential_family import exponential_family
from derive.recipes.inference import infer, log_density
from derive.recipes.integration import normalised
from derive.recipes.model import BadQuestion
from derive.recipes.moments import Averages, is_average
from derive.recipes.optimum import optimise
from derive.recipes.question import density_as_question, read_question
from derive.recipes.verification import verified
from derive.recipes.working import Working
from derive.symbolic.recipes.terms import NoClosedForm
from derive.tex.printer import to_tex

__all__ = ["BadQuestion", "Derivation", "NoClosedForm", "family", "find"]


def find(target: str, given: Sequence[str] | str = ()) -> Derivation:
    r"""Work out `target` from the formulas `given`, all in TeX, and verify every row.

    >>> find(r"\operatorname{var}[x]", given=[r"x \sim \mathrm{Poisson}(\lambda)"]).answer
    '\\lambda'

    Raises BadQuestion if the question cannot be read, and NoClosedForm without a verified answer.
    """
    with _refusing_the_unforeseen():
        work = Working(read_question(target, _listed(given)))
        _answer(work, work.question.target)
    return verified(work, "find", f"Finding ${to_tex(work.question.target)}$")


def family(density: str, given: Sequence[str] | str = ()) -> Derivation:
    """The exponential-family form of `density`, its moments and its conjugate prior.

    The answer is the density in that form, and `parts` has the pieces. Raises as `find` does.
    """
    with _refusing_the_unforeseen():
        work = Working(density_as_question(density, _listed(given)))
        exponential_family(work, work.meanings.model.query(work.question.target).factors[-1])
    return verified(work, "family", "An exponential family")


@contextmanager
def _refusing_the_unforeseen() -> Iterator[None]:
    try:
        yield
    except (BadQuestion, NoClosedForm):
        raise
    except Exception as error:  # SymPy raises all kinds of error on forms that it does not expect
        raise NoClosedForm(f"derive failed on this question ({error!r:.100})") from error


def _listed(given: Sequence[str] | str) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _answer(work: Working, target: Node) -> None:
    defined = work.question.givens.defined(target)
    for factor in work.meanings.model.factors:
        if factor.constant and target in (factor.constant, *factor.constant.args[1:2]):
            normalised(work, factor)
            work.chains.pop()  # the normalised density was not asked for
            return
    if target.op is Op.DERIVATIVE:
        differentiate(work, target)
    elif defined.op is Op.EXTREMUM:
        optimise(work, defined)
    elif target.op is Op.PROBABILITY and work.meanings.event(target) is None:
        subject = target.args[1]
        if subject != work.question.givens.defined(subject) and not work.meanings.model.factor(
            subject
        ):
            raise NoClosedForm(
                f"there is no recipe for the density of {to_tex(subject)}; ask for its moments"
            )
        infer(work, target)
    elif target.name == "log" and [arg.op for arg in target.args] == [Op.PROBABILITY]:
        log_density(work, target)
    elif any(is_average(node) or node.op is Op.PROBABILITY for node in defined.walk()):
        Averages(work).answer(target)
    else:
        raise NoClosedForm(
            f"there is no recipe for {to_tex(target)}; the target is a moment, an entropy, a "
            "divergence, an integral, a density, a derivative or an arg max"
        )
