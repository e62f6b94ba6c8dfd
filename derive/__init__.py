"""Check the mathematics in lecture notes.

Each public name is imported when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module

__version__ = "0.1.0"

TYPE_CHECKING = False  # importing `typing` for this would slow every start

_HOMES = {
    "BadQuestion": "derive.recipes.model",
    "Counterexample": "derive.verdicts.records",
    "NoClosedForm": "derive.symbolic.recipes.terms",
    "Problem": "derive.documents.model",
    "Repair": "derive.verdicts.records",
    "Report": "derive.reports.records",
    "SettingsError": "derive.checking.settings",
    "Step": "derive.verdicts.records",
    "Verdict": "derive.verdicts.records",
    "check": "derive.checking.api",
    "check_files": "derive.checking.api",
    "result": "derive.catalog.library",
    "family": "derive.recipes.api",
    "find": "derive.recipes.api",
}

__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]


def load_ipython_extension(shell: object) -> None:
    """Called by `%load_ext derive`, to register the `%%derive` magic."""
    import_module("derive.clash").require_own_numeric()
    import_module("derive.frontends.magic").register(shell)


if TYPE_CHECKING:
    from derive.catalog.library import result as result
    from derive.checking.api import check as check
    from derive.checking.api import check_files as check_files
    from derive.checking.settings import SettingsError as SettingsError
    from derive.documents.model import Problem as Problem
    from derive.recipes.api import family as family
    from derive.recipes.api import find as find
    from derive.recipes.model import BadQuestion as BadQuestion
    from derive.reports.records import Report as Report
    from derive.symbolic.recipes.terms import NoClosedForm as NoClosedForm
    from derive.verdicts.records import Counterexample as Counterexample
    from derive.verdicts.records import Repair as Repair
    from derive.verdicts.records import Step as Step
    from derive.verdicts.records import Verdict as Verdict
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'derive' has no attribute {name!r}")
        import_module("derive.clash").require_own_numeric()
        return getattr(import_module(_HOMES[name]), name)
