"""Documents as pytest tests, for `--derive-notes`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from derive.checking.api import check_files
from derive.checking.options import Options
from derive.checking.settings import SettingsError
from derive.checking.targets import Targets
from derive.clash import require_own_numeric
from derive.documents.reading import syntax_of
from derive.reports.terminal import render_terminal


class NotesPlugin:
    """Collects the documents that `derive check` would find in the paths given to pytest."""

    def __init__(self) -> None:
        self._found: set[Path] | None = None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "Notes | None":
        if not syntax_of(str(file_path)):
            return None
        if self._found is None:
            start = parent.config.invocation_params.dir
            paths = [str(start / argument.partition("::")[0]) for argument in parent.config.args]
            try:
                self._found = {Path(t.path).resolve() for t in Targets(Options()).given(paths)}
            except SettingsError as error:
                raise pytest.UsageError(str(error)) from None
        if file_path.resolve() not in self._found:
            return None
        return Notes.from_parent(parent, path=file_path)


class Notes(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Steps.from_parent(self, name="steps")


class Steps(pytest.Item):
    def runtest(self) -> None:
        require_own_numeric()
        strict = self.config.getoption("derive_strict")
        report = check_files(os.path.relpath(self.path), jobs=1)
        if report.exit_status(strict=strict):
            pytest.fail(render_terminal(report, strict=strict), pytrace=False)
        if not report.steps:
            pytest.skip("no formula has a relation to check")

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.path.name
