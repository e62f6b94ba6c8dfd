import runpy
from pathlib import Path

import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "questions.py"))


@pytest.fixture
def agrees():
    """Whether the checker finds two formulas equal."""
    return BENCHMARK["agrees"]


def pytest_generate_tests(metafunc):
    if "question" in metafunc.fixturenames:
        questions = [question for group in BENCHMARK["SETS"].values() for question in group]
        metafunc.parametrize("question", questions, ids=lambda q: q.get("find") or q["family"])
