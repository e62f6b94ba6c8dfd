import re
import shutil
import subprocess
from pathlib import Path

import pytest

from derive.derivations.evidence import Evidence
from derive.reports.derivation.outline import Derivation

ROOT = Path(__file__).parents[2]

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")


def typeset(path, runs=1):
    """What pdflatex complains of: errors, lines off the page, lost characters and references."""
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", path.name]
    for _ in range(runs):
        subprocess.run(command, cwd=path.parent, capture_output=True, check=False, timeout=120)
    log = path.with_suffix(".log").read_text(encoding="latin-1")
    complaints = re.findall(r"^(?:!|Overfull|Missing char|LaTeX Warning).*", log, re.MULTILINE)
    return complaints + ["no PDF"] * (not path.with_suffix(".pdf").exists())


def in_article(fragment):
    return (
        "\\documentclass{article}\\usepackage{amsmath,amssymb}\n"
        f"\\begin{{document}}\n{fragment}\\end{{document}}\n"
    )


def unverified(result):
    """For tests of layout, which need no evidence."""
    return Derivation(result, Evidence(result.id, "none", None))
