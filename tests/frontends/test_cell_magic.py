import sys

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    config = Config({"HistoryManager": {"enabled": False}})
    folder = str(tmp_path_factory.mktemp("ipython"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
        started = InteractiveShell.instance(config=config, ipython_dir=folder)
        started.run_line_magic("load_ext", "derive")
        yield started
        InteractiveShell.clear_instance()


def test_a_cell_is_checked_and_shown_as_rich_output(shell):
    report = shell.run_cell("%%derive\nSo $(x+1)^2 = x^2 + 3x + 1$.").result
    shown, _ = shell.display_formatter.format(report)
    assert "<mark>3</mark>" in shown["text/html"]
    assert shown["text/plain"] == "<Report of 1 step: 1 wrong>"


def test_python_variables_stay_out_of_the_tex(shell):
    shell.user_ns["beta"] = 7
    cell = r"$\sqrt{\theta_{beta}^2} = \theta_{beta}$"
    assert not shell.run_cell_magic("derive", "", cell).steps[0].verdict.holds
    report = shell.run_cell_magic("derive", r"--given '\theta_{beta} > 0'", cell)
    assert report.steps[0].verdict.holds


def test_an_unknown_option_is_a_usage_error(shell):
    with pytest.raises(UsageError, match="--colour"):
        shell.run_cell_magic("derive", "--colour", "$1 = 1$")
