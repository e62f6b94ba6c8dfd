"""A result as a notebook shows it."""

from derive.derivations.result import Result
from derive.reports.derivation.markdown import render_markdown
from derive.reports.derivation.outline import Derivation


def display_result(result: Result) -> str:
    """Markdown. A result that does not bring its own evidence is verified first."""
    evidence = getattr(result, "evidence", None)
    if evidence is None:
        from derive.catalog import RESULTS
        from derive.derivations.verifier import verify

        evidence = verify(result, RESULTS)
    return render_markdown(Derivation(result, evidence))
