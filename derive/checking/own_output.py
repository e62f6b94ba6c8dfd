"""Tells the reports and the test vectors that derive wrote from a user's own files."""

import os
import re

_ENDS = 4096  # bytes that are looked at, at each end of a file
_LONGEST_HEADER = 2**20  # of a CSV file, which names every entry of every array

_SUMMARY = rb"\d+ steps?( in \d+ files?)?(: \d+ [a-z]+(, \d+ [a-z]+)*)?(; \d+ problems?)?\r?\n"
_MARKED = re.compile(
    rb"""
      \{"schema":\ \d+,\ "(steps|truth)":                             # a report or vectors in JSON
    | \s*<!DOCTYPE\ html>(?s:.{,100})<meta\ name="generator"\ content="derive\ check">
    | \{\s*"\$schema":(?s:.{,200})"driver":\ \{\s*"name":\ "derive",  # SARIF
    | .*,value(\[\d+\])*(,tolerance(\[\d+\])*)+\r?\n                  # vectors in CSV
    """,
    re.VERBOSE,
)
# A text report has no mark. Notes may quote one, so both of its ends must be there.
_FIRST_LINE = re.compile(
    rb".+: (proved|confirmed|wrong|doubtful|given|unchecked|problem)(: |\r?\n)"
    rb"|::(error|warning) title=derive|(.+:|\d+ files have) no formula|" + _SUMMARY
)
_LAST_LINE = re.compile(rb"^" + _SUMMARY + rb"\Z", re.MULTILINE)


def is_own_output(path: str | os.PathLike[str]) -> bool:
    """Whether `derive check` or `derive vectors` wrote this regular file, in any format."""
    try:
        with open(path, "rb") as file:
            head = file.read(_ENDS) + file.readline(_LONGEST_HEADER)
            file.seek(max(0, os.path.getsize(path) - _ENDS))
            tail = file.read()
    except OSError:
        return False
    return bool(_MARKED.match(head) or (_LAST_LINE.search(tail) and _FIRST_LINE.match(head)))
