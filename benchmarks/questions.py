"""Asks `derive find` and `derive family` the questions in questions.toml, each in a new process.

    python benchmarks/questions.py [SET...] [-v]

An answer is right if the checker finds it equal to the one that was written with the question.
"""

import json
import statistics
import subprocess
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

import click

from derive.context.standalone import as_document
from derive.verdicts.document import judge_document

SETS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def ask(question):
    """The JSON that the command prints or else its complaint, and the seconds that it took."""
    command = "find" if "find" in question else "family"
    givens = [word for given in question["given"] for word in ("--given", given)]
    arguments = [sys.executable, "-m", "derive", command, "--format", "json", *givens]
    start = time.perf_counter()
    run = subprocess.run(
        [*arguments, "--", question[command]], capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    return json.loads(run.stdout) if run.returncode == 0 else run.stderr.strip(), seconds


def agrees(answer, expected, given):
    """Whether two formulas are equal under the shapes and ranges among `given`."""
    ranges = [tex for tex in given if r"\sim" not in tex and "=" not in tex]
    # The zeros keep a side that is one letter from being read as a definition.
    document = as_document([f"0 + {answer} = 0 + {expected}"])
    return judge_document(document, assume=ranges).steps[-1].verdict.holds


def answer_in(record, question):
    return record["answer"] if "find" in question else record["parts"]["mean"]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SETS)))
@click.option("-v", "--verbose", is_flag=True, help="List every question.")
def main(names, verbose):
    for name in names or SETS:
        outcomes, verdicts, times = Counter(), Counter(), []
        for question in SETS[name]:
            record, seconds = ask(question)
            times.append(seconds)
            if isinstance(record, str):
                outcome, shown = "unanswered", record
            else:
                shown = answer_in(record, question)
                outcome = "right" if agrees(shown, question["expect"], record["given"]) else "wrong"
                verdicts.update(step["verdict"] for step in record["steps"])
            outcomes[outcome] += 1
            if verbose or outcome != "right":
                asked = question.get("find") or question["family"]
                print(f"  {outcome} in {seconds:.1f} s: {asked}: {shown}")
        print(
            f"{name}: {outcomes['right']} right, {outcomes['wrong']} wrong and "
            f"{outcomes['unanswered']} unanswered of {len(times)}; "
            f"median {statistics.median(times):.1f} s, slowest {max(times):.1f} s; "
            f"rows: {', '.join(f'{count} {verdict}' for verdict, count in verdicts.most_common())}"
        )


if __name__ == "__main__":
    main()
