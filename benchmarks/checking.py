"""Time `derive check`: start-up, growth, cores, the cache and memory, as ratios within one run.

python benchmarks/checking.py FOLDER [--page NOTE.md] [--repeats N]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from processes import DERIVE, Cost, best, measure

CHECK = [*DERIVE, "check", "--format", "json"]
UNCACHED = [*CHECK, "--no-cache"]
SAMPLE = Path(__file__).parent.parent / "examples" / "notes.md"


def compare(what: str, measured: Cost, baseline: Cost, target: str) -> None:
    times = f"{measured.wall:.3f} s / {baseline.wall:.3f} s"
    print(f"{what:<46}{measured.wall / baseline.wall:6.2f}  {target:<14}{times}", flush=True)


def through_python(path: Path) -> list[str | Path]:
    call = "import derive, sys; print(derive.check_files(sys.argv[1:], cache=False).summary)"
    return [sys.executable, "-c", call, path]


def start_up(page: Path, repeats: int) -> None:
    numpy, helped, command_line, python = best(
        3 * repeats,
        [sys.executable, "-c", "import numpy"],
        [*DERIVE, "--help"],
        [*UNCACHED, page],
        through_python(page),
    )
    compare("derive --help / import numpy", helped, numpy, "at most 1")
    compare("one page / import numpy", command_line, numpy, "at most 3")
    compare("one page from Python / import numpy", python, numpy, "")


def growth(page: Path, scratch: Path, repeats: int) -> None:
    """From 10 pages to 100, since one page would measure little but start-up."""
    text = page.read_bytes() + b"\n\n"
    for pages in (10, 100):
        (scratch / f"one-{pages}{page.suffix}").write_bytes(text * pages)
        (scratch / f"many-{pages}").mkdir()
        for number in range(pages):
            shutil.copyfile(page, scratch / f"many-{pages}" / f"{number}{page.suffix}")
    for what, name in (("one file", f"one-{{}}{page.suffix}"), ("many files", "many-{}")):
        commands = ([*UNCACHED, "--jobs", "1", scratch / name.format(n)] for n in (10, 100))
        small, large = best(repeats, *commands)
        compare(f"100 pages / 10 pages, in {what}", large, small, "at most 12")


def whole_folder(folder: Path, scratch: Path, repeats: int) -> None:
    one, two, python = best(
        repeats,
        [*UNCACHED, "--jobs", "1", folder],
        [*UNCACHED, "--jobs", "2", folder],
        through_python(folder),
    )
    cache = {"DERIVE_CACHE_DIR": str(scratch / "cache")}
    cold = measure([*CHECK, "--jobs", "2", folder], cache)
    warm = min(measure([*CHECK, "--jobs", "2", folder], cache) for _ in range(3))
    compare("folder, one core / two cores", one, two, "at least 1.7")
    compare("folder, no cache / unchanged files", two, warm, "at least 10")
    compare("folder, filling the cache / no cache", cold, two, "")
    compare("folder from Python / command line", python, two, "")
    print(f"folder on one core: {one.cpu:.1f} s of CPU, {one.megabytes:.0f} MB at most")
    print(f"folder on two cores: the largest process reaches {two.megabytes:.0f} MB")
    if len({one.output, two.output, cold.output, warm.output}) > 1:
        sys.exit("the output differs between one core, two cores and the cache")
    print("the output is byte-identical on one core, on two, and from the cache")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="any folder of notes")
    parser.add_argument("--page", type=Path, default=SAMPLE, help="a one-page Markdown note")
    parser.add_argument("--repeats", type=int, default=3, help="the quickest run counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        start_up(arguments.page, arguments.repeats)
        growth(arguments.page, Path(scratch), arguments.repeats)
        whole_folder(arguments.folder, Path(scratch), arguments.repeats)


if __name__ == "__main__":
    main()
