r"""Run Math-Verify and SymPy's `parse_latex` beside derive, on the same steps of a folder of notes.

    pip install '.[peers]'
    python benchmarks/peers.py FOLDER [--sample N]

The steps are the continuation rows: those that open with `=` and take their left side from the
row above. A peer gets the two sides alone, and its imports are not timed. Derive's time is that of
the whole command: start-up, every formula of every file, and the search for repairs.
"""

import argparse
import logging
import random
import re
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import math_verify
import sympy
from math_verify.errors import TimeoutException
from processes import DERIVE, measure
from sympy.parsing.latex import parse_latex

import derive

SECONDS = 5  # for one step in SymPy; Math-Verify's default for each of its stages
ANSWERS = ("equal", "unequal", "unread", "timed out")
ROW_OPENING = re.compile(r"\s*(\\\\)?\s*&?\s*(\\(overset|stackrel)\{.*\}\{)?")
LAYOUT = re.compile(r"\\\\(\[[^\]]*\])?|&|\\nonumber|\\notag|\\(label|tag)\{[^}]*\}")


def continuation_rows(report: derive.Report) -> Iterator[derive.Step]:
    for document in report.documents:
        texts = {source.cell: source.text for source in document.sources}
        for step in document.steps:
            text, sign = texts[step.cell], step.sign_span[0]
            line_start = text.rfind("\n", 0, sign) + 1
            opens_row = ROW_OPENING.fullmatch(text, line_start, sign)
            new_row = "\\\\" in text[step.left_span[1] : sign]
            if step.relation == "=" and opens_row and new_row:
                yield step


def without_layout(side: str) -> str:
    """Rows and alignment marks are no part of the mathematics, except in a matrix or cases."""
    return " ".join((side if r"\begin" in side else LAYOUT.sub(" ", side)).split())


def ask_math_verify(left: str, right: str) -> str:
    try:
        sides = [
            math_verify.parse(f"${side}$", fallback_mode="no_fallback", raise_on_error=True)
            for side in (left, right)
        ]
        if not all(sides):
            return "unread"
        return "equal" if math_verify.verify(*sides, raise_on_error=True) else "unequal"
    except TimeoutException:
        return "timed out"
    except Exception:
        return "unread"


def ask_sympy(left: str, right: str) -> str:
    def ring(*_: object) -> None:
        raise TimeoutException

    signal.signal(signal.SIGALRM, ring)
    signal.alarm(SECONDS)
    try:
        difference = parse_latex(left) - parse_latex(right)
        return "equal" if sympy.simplify(difference) == 0 else "unequal"
    except TimeoutException:
        return "timed out"
    except Exception:
        return "unread"
    finally:
        signal.alarm(0)


def run_peer(name: str, ask: Callable[[str, str], str], steps: Sequence[derive.Step]) -> float:
    """Print the peer's answers against derive's verdicts, and give its CPU time for a step."""
    if (ask("(a+b)^2", "a^2+2ab+b^2"), ask("(a+b)^2", "a^2+b^2")) != ("equal", "unequal"):
        raise SystemExit(f"{name} fails on a trivial step; check its installation")
    started = time.process_time()
    answers = [ask(without_layout(step.left), without_layout(step.right)) for step in steps]
    seconds = time.process_time() - started
    pairs = Counter(zip((step.verdict for step in steps), answers, strict=True))
    print(f"\n{name:<24}" + "".join(f"{answer:>10}" for answer in ANSWERS))
    for verdict in derive.Verdict:
        if any(step.verdict is verdict for step in steps):
            print(f"  derive: {verdict:<14}" + "".join(f"{pairs[verdict, a]:10}" for a in ANSWERS))
    print(f"  {'all':<22}" + "".join(f"{answers.count(answer):10}" for answer in ANSWERS))
    return seconds / len(steps)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="any folder of notes")
    parser.add_argument("--sample", type=int, help="ask the peers about only this many rows")
    parser.add_argument("--seed", type=int, default=0, help="which rows are sampled")
    arguments = parser.parse_args()
    logging.disable(logging.ERROR)

    command = [*DERIVE, "check", "--no-cache", "--jobs", "1", arguments.folder]
    report = derive.check_files([arguments.folder])
    rows = list(continuation_rows(report))
    if not rows:
        raise SystemExit("these notes have no continuation rows")
    size = min(arguments.sample or len(rows), len(rows))
    steps = random.Random(arguments.seed).sample(rows, size)
    print(f"derive: {report.summary}")
    print(f"the peers are asked about {size} of the {len(rows)} continuation rows")
    for name, ask in (("Math-Verify", ask_math_verify), ("SymPy parse_latex", ask_sympy)):
        before = measure(command).cpu
        each = run_peer(name, ask, steps)
        ours = (before + measure(command).cpu) / 2  # on both sides, since a machine's speed drifts
        total = each * len(rows)
        estimated = "an estimated " if size < len(rows) else ""
        print(
            f"  {1000 * each:.0f} ms of CPU a row; {estimated}{total:.1f} s for all rows, "
            f"{total / ours:.1f} times derive's whole run of {ours:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
