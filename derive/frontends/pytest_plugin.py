"""The pytest plugin. Every pytest run loads it, so it imports nothing until an option is given."""

import math
from argparse import ArgumentTypeError

import pytest


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number from 0")
    return int(text)


def effort(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("derive", "checking mathematics with derive")
    group.addoption(
        "--derive-seed",
        type=_seed,
        metavar="N",
        help="Seed of the derive.testing assertions that give none (default: 0).",
    )
    group.addoption(
        "--derive-effort",
        type=effort,
        metavar="FACTOR",
        help="Multiply the points and draws of those that give no effort (default: 1).",
    )
    group.addoption(
        "--derive-notes",
        action="store_true",
        help="Collect documents as tests, which fail where a step is wrong.",
    )
    group.addoption(
        "--derive-strict",
        action="store_true",
        help="With --derive-notes, fail on doubtful and unchecked steps too.",
    )


def pytest_configure(config: pytest.Config) -> None:
    for name in ("seed", "effort"):
        if (value := config.getoption(f"derive_{name}")) is not None:
            from derive.testing.defaults import DEFAULTS

            patch = pytest.MonkeyPatch()
            patch.setattr(DEFAULTS, name, value)
            config.add_cleanup(patch.undo)
    if config.getoption("derive_notes"):
        from derive.frontends.pytest_notes import NotesPlugin

        config.pluginmanager.register(NotesPlugin(), "derive-notes")
