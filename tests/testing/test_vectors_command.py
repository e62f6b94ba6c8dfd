import csv
import json
import math
from pathlib import Path

import mpmath
import numpy as np
import pytest
from click.testing import CliRunner

from derive.frontends.cli import cli

SOFTPLUS = [r"\ln(1+e^x)", "--domain", "x=Real(-800, 800)"]


def run(*args):
    return CliRunner().invoke(cli, ["vectors", *args])


def cases(*args):
    return json.loads(run(*args).stdout, parse_constant=pytest.fail)["cases"]


def passes(function, case):
    got, value = float(function(*case["inputs"])), float(case["value"])
    return got == value or abs(got - value) <= case["tolerance"]


def test_values_are_right_to_the_last_bit_and_tolerances_tell_sound_code_from_faulty():
    found = cases(*SOFTPLUS)
    assert len(found) == 200
    with mpmath.workdps(50):
        for case in found:
            exact = float(mpmath.log1p(mpmath.exp(case["inputs"][0])))
            assert abs(case["value"] - exact) <= math.ulp(exact)
    assert all(passes(lambda x: np.logaddexp(0, x), case) for case in found)
    assert not all(passes(lambda x: math.log(1 + math.exp(min(x, 709))), case) for case in found)


def test_float32_inputs_are_exact_and_values_out_of_range_are_infinite():
    found = cases("e^x", "--domain", "x=Real(-200, 200)", "--precision", "float32")
    assert all(float(np.float32(case["inputs"][0])) == case["inputs"][0] for case in found)
    assert "inf" in [case["value"] for case in found]
    with np.errstate(over="ignore"):
        assert all(passes(lambda x: np.exp(np.float32(x)), case) for case in found)


def test_a_csv_file_has_the_same_numbers_in_flat_columns(course):
    args = [r"n\mu_k", "--domain", "n=Integer(0, 9)", "--domain", r"\mu=Simplex(2)", "--count", "9"]
    assert run(*args, "-o", "out.csv").exit_code == 0
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert header[:5] == ["n", "mu[0]", "mu[1]", "value[0]", "value[1]"]
    for row, case in zip(rows, cases(*args), strict=True):
        n, mu = case["inputs"]
        assert [int(row[0]), *map(float, row[1:])] == [n, *mu, *case["value"], *case["tolerance"]]


def test_version_1_always_means_axes_in_alphabetical_order():
    def header(tex):
        found = json.loads(run(tex, "--domain", "x=Vector(2, Vector(3, Real(0, 1)))").stdout)
        return found["schema"], found["axes"], found["shape"]

    assert header("x_{ij}") == (1, ["i", "j"], [2, 3])
    assert header("y_{kn} = x_{nk}") == (1, ["k", "n"], [3, 2])
    assert header("x_{nk}") == (2, ["n", "k"], [2, 3])


def test_the_seed_fixes_the_output():
    assert run(*SOFTPLUS).stdout == run(*SOFTPLUS).stdout != run(*SOFTPLUS, "--seed", "1").stdout


def test_points_with_no_value_are_left_out_and_reported():
    result = run(r"-p\ln p", "--domain", "p=Real(0, 1)")
    assert result.stderr.startswith("left out: 1 of 200 points")
    assert len(json.loads(result.stdout)["cases"]) == 199


def test_values_from_mpmath_are_not_called_certified():
    result = run("S^{1/2}", "--domain", "S=Covariance(2)", "--count", "3")
    assert json.loads(result.stdout)["certified"] is False
    assert "not certified" in result.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["x"], "give a --domain"),
        (["x", "--domain", "x"], "give each symbol once"),
        (["x", "--domain", "x=Real(1, 0)"], "low <= high"),
        (["x", "--domain", "x=Real(0, pi)"], "is not a domain"),
        (["x", "--domain", "x=open('made', 'w')"], "is not a domain"),
        (["x", "--domain", "x=Real(0, 1"], "is not a domain"),
        (["x+y", "--domain", "x=Real(0, 1)"], "no domain for y"),
        (["beta.varience"], "beta.variance"),
        ([*SOFTPLUS, "-o", "absent/out.json"], "cannot write"),
        ([*SOFTPLUS, "--count", "1000000000"], "--count"),
    ],
)
def test_bad_input_is_a_clear_error(course, args, message):
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not Path("made").exists()
