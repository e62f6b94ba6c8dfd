"""Names the trouble when something else called `numeric` hides the package that derive needs."""

from importlib.util import find_spec
from pathlib import Path


def require_own_numeric() -> None:
    """Raise ImportError if `import numeric` would give another module. That one is not run."""
    spec = find_spec("numeric")
    if spec is None or spec.origin is None:
        return
    folders = spec.submodule_search_locations or ()
    if not any(Path(folder, "arithmetic").is_dir() for folder in folders):
        raise ImportError(
            f"{next(iter(folders), spec.origin)} hides the package `numeric`, which is part of "
            "derive; give it another name",
            name="numeric",
            path=spec.origin,
        )
