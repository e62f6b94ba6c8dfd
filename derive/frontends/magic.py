"""The `%%derive` cell magic, which `%load_ext derive` registers."""

import shlex
from typing import Any

from IPython.core.magic import no_var_expand
from IPython.core.magic_arguments import MagicArgumentParser

from derive.checking.api import check
from derive.documents.reading import SYNTAXES
from derive.reports.records import Report

_ARGUMENTS = MagicArgumentParser(prog="%%derive")  # type: ignore[no-untyped-call]
_ARGUMENTS.add_argument("--given", action="append", default=[])
_ARGUMENTS.add_argument("--preamble", action="append", default=[])
_ARGUMENTS.add_argument("--prove", action="store_true")
_ARGUMENTS.add_argument("--syntax", choices=list(SYNTAXES), default="markdown")


def derive_magic(line: str, cell: str) -> Report:
    r"""Check the formulas in this cell, which is Markdown unless --syntax says otherwise.

    %%derive [--given 'x > 0']... [--preamble FILE]... [--prove] [--syntax NAME]
    """
    options = _ARGUMENTS.parse_args(shlex.split(line))
    return check(
        cell,
        syntax=options.syntax,
        given=options.given,
        preambles=options.preamble,
        prove=options.prove,
    )


def register(shell: Any) -> None:
    # IPython would otherwise put Python values in place of the `{x}` and `$x` of TeX.
    shell.register_magic_function(no_var_expand(derive_magic), "cell", "derive")
