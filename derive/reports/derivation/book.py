"""The catalog as one LaTeX book: a root file, and a file for each topic."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from derive.catalog import Topic
from derive.derivations.evidence import Evidence
from derive.derivations.result import Result
from derive.reports.derivation.latex import EVIDENCE, PAGE_SETUP, WIDE_PAGE, body, code, words
from derive.reports.derivation.outline import Derivation

ROOT = "book.tex"
GENERATED = "% Written by `derive book`. Change the catalog, not this file.\n"

_FRONT = r"""\documentclass[fleqn,oneside]{book}
<setup>\usepackage[colorlinks,linkcolor=blue]{hyperref}
\pagestyle{plain}
\makeatletter
\renewcommand{\l@section}{\@dottedtocline{1}{1.5em}{3em}}
\makeatother

\title{Probability distributions\\[1ex]\large <count> results, with their derivations}
\author{}
\date{}

\begin{document}
\frontmatter
\maketitle

\chapter*{How to read this book}
These are the results of chapter 2 of Bishop's \emph{Pattern Recognition and Machine Learning}.
Each has its conditions, a derivation with a reason for every row, and the evidence for it. The name
under a title is the one that \texttt{derive show} and \texttt{derive verify} take.

Every row was evaluated in random models that meet the conditions. A row is \emph{proved} only if
it was also derived symbolically, for all sizes, by rules that build on SymPy: that is weaker than
the guarantee of a proof assistant. The reasons and the statements in words are not checked.

A limit theorem that algebra cannot reach is marked \emph{simulated}. A simulation is evidence, and
no proof.

\texttt{derive check -{}-strict} reads the source of this book and tests each row again, as it is
printed. It skips only the simulated limits.

\tableofcontents
\mainmatter
"""


def render_book(topics: Sequence[Topic], evidence: Mapping[str, Evidence]) -> dict[str, str]:
    """The text of each file, by its name."""
    results = [result for topic in topics for result in topic.results]
    users: dict[str, list[str]] = defaultdict(list)
    for result in results:
        for cited in dict.fromkeys(cite.id for cite in result.citations):
            users[cited].append(result.id)
    chapters = {
        f"{number:02}-{_slug(topic.title)}.tex": "\n".join(_chapter(topic, evidence, users))
        for number, topic in enumerate(topics, 1)
    }
    front = _FRONT.replace("<setup>", PAGE_SETUP).replace("<count>", str(len(results)))
    inputs = "".join(f"\\input{{{name}}}\n" for name in chapters)
    root = f"{front}\n{inputs}\n{_index(results)}\n\\end{{document}}\n"
    return {name: GENERATED + text for name, text in {ROOT: root, **chapters}.items()}


def without_evidence(text: str) -> str:
    """What a file of the book says apart from its evidence, which takes minutes to gather."""
    return "\n".join(line for line in text.split("\n") if not line.startswith(EVIDENCE))


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower().replace("'", "")))


def _chapter(
    topic: Topic, evidence: Mapping[str, Evidence], users: Mapping[str, list[str]]
) -> Iterator[str]:
    yield "% derive: claims"  # so that a false row cannot pass for a definition
    yield rf"\chapter{{{words(topic.title)}}}"
    yield f"Section {words(topic.section)} of the textbook.\n"
    for result in topic.results:
        derivation = Derivation(result, evidence[result.id])
        cited_by = ", ".join(map(_reference, users[result.id]))
        used = rf"\hfill Used in {cited_by}" if cited_by else ""
        yield r"\filbreak"  # an entry that fits on one page is not split
        yield "% derive: reset"
        yield rf"\section{{{words(derivation.title)}}}\label{{{result.id}}}"
        yield rf"{{\small{code(result.id)}{used}\par}}\nopagebreak"
        yield body(derivation, WIDE_PAGE, _reference)


def _reference(name: str) -> str:
    return rf"\ref{{{name}}}"


def _index(results: Sequence[Result]) -> str:
    names = sorted(result.id for result in results)
    lines = "".join(f"{code(name)}\\dotfill{_reference(name)}\\par\n" for name in names)
    return (
        "\\backmatter\n\\twocolumn\n\\chapter{Index of names}\n"
        f"\\footnotesize\\setlength{{\\parskip}}{{0pt}}\n{lines}"
    )
