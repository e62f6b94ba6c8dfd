"""List the steps whose verdicts differ between two commits, or a commit and the working tree.

python benchmarks/verdicts.py FOLDER OLD [NEW] [--prove] [--jobs N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

REPOSITORY = Path(__file__).resolve().parent.parent
ABSENT = "absent"  # the verdict of a step that only the other version finds

Step = dict[str, Any]


class Place(NamedTuple):
    path: str
    cell: int
    line: int
    column: int
    repeat: int  # the signs that one macro expands to share a position

    def __str__(self) -> str:
        cell = f":cell {self.cell}" if self.cell else ""
        return f"{self.path}{cell}:{self.line}:{self.column}"


def exported(commit: str, folder: Path) -> Path:
    command = ["git", "archive", "--format=zip", commit, "derive", "numeric"]
    archive = subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        sys.exit(f"cannot export {commit}")
    ZipFile(BytesIO(archive.stdout)).extractall(folder)
    return folder


def steps_of(tree: Path, arguments: list[str]) -> dict[Place, Step]:
    # Without -P, a derive in the working folder would be run in place of the one in `tree`.
    command = [sys.executable, "-P", "-m", "derive", "check", "--no-cache", "--format", "json"]
    environment = {**os.environ, "PYTHONPATH": str(tree)}
    run = subprocess.run(command + arguments, env=environment, stdout=subprocess.PIPE, check=False)
    if run.returncode not in (0, 1) or not run.stdout:
        sys.exit(f"derive check exited with {run.returncode}")
    steps, seen = {}, Counter[tuple[str, int, int, int]]()
    for step in json.loads(run.stdout)["steps"]:
        position = step["path"], step["cell"] or 0, step["line"], step["column"]
        steps[Place(*position, seen[position])] = step
        seen[position] += 1
    return steps


def list_differences(old: dict[Place, Step], new: dict[Place, Step]) -> None:
    changes = Counter[str]()
    places = sorted(old.keys() | new.keys())
    for place in places:
        before, after = (steps.get(place, {"verdict": ABSENT}) for steps in (old, new))
        if before["verdict"] == after["verdict"]:
            continue
        change, step = f"{before['verdict']} -> {after['verdict']}", before | after
        changes[change] += 1
        print(f"{place}: {change}")
        print(" ", *f"{step['left']} {step['relation']} {step['right']}".split())
        for label, version in (("old", before), ("new", after)):
            if version.get("reason"):
                print(f"  {label}: {version['reason']}")
        print()
    for change, count in changes.most_common():
        print(f"{count:6}  {change}")
    print(f"{changes.total()} of {len(places)} steps differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="any folder of notes, or one file")
    parser.add_argument("old", help="a commit")
    parser.add_argument("new", nargs="?", help="a commit; by default the working tree")
    parser.add_argument("--prove", action="store_true", help="as for derive check")
    parser.add_argument("--jobs", metavar="N", help="as for derive check")
    given = parser.parse_args()
    arguments = ["--prove"] * given.prove + (["--jobs", given.jobs] if given.jobs else [])
    with tempfile.TemporaryDirectory() as scratch:
        old = exported(given.old, Path(scratch, "old"))
        new = exported(given.new, Path(scratch, "new")) if given.new else REPOSITORY
        list_differences(*(steps_of(tree, [*arguments, "--", given.folder]) for tree in (old, new)))


if __name__ == "__main__":
    main()
