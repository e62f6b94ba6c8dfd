import os
import subprocess
import sys

import pytest

MINE = "raise SystemExit('it was run')"


def python(*arguments):
    # The user's folder comes first on the path, as it does for a script.
    path = os.pathsep.join([".", *sys.path])
    environment = {**os.environ, "PYTHONPATH": path}
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)


@pytest.mark.parametrize("name", ["numeric.py", "numeric/__init__.py"])
@pytest.mark.parametrize(
    "script",
    [
        "import derive; derive.check('$x=x$')",
        "from derive import result",
        "import derive.testing",
        "import derive.catalog",
    ],
)
def test_a_script_is_told_what_hides_numeric(course, name, script):
    course({name: MINE, "script.py": script})
    message = python("script.py").stderr.splitlines()[-1]
    assert message.startswith("ImportError: ")
    assert f"{name.partition('/')[0]} hides the package `numeric`" in message


def test_the_command_says_so_without_a_traceback(course):
    course({"numeric.py": MINE})
    run = python("-m", "derive", "check", "--formula", "x = x")
    assert run.returncode == 2
    assert "numeric.py hides the package" in run.stderr
    assert "Traceback" not in run.stderr


def test_a_project_that_only_has_the_plugin_installed_is_left_alone(course):
    course({"numeric.py": "answer = 42"})
    script = "import derive.frontends.pytest_plugin, numeric; print(numeric.answer)"
    assert python("-c", script).stdout == "42\n"
