r"""The names of symbols. A name is canonical TeX, with bold outermost: `\boldsymbol{\hat{x}}`."""

import re
from functools import lru_cache

_BOLD = "\\boldsymbol{"
_DECORATION = re.compile(r"\\(hat|bar|tilde|check|dot|ddot|breve|underline|over\w+)\{|[}']|\^.*")


def bold(name: str) -> str:
    return name if is_bold(name) else f"{_BOLD}{name}}}"


def is_bold(name: str) -> bool:
    return name.startswith(_BOLD)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`name` without bold, which a vector has and its entries do not."""
    return name[len(_BOLD) : -1] if is_bold(name) else name


def decorate(name: str, template: str) -> str:
    """`name` put in place of `%s` in `template`, inside any bold."""
    decorated = template % plain(name)
    return bold(decorated) if is_bold(name) else decorated


@lru_cache(maxsize=4096)
def letter(name: str) -> str:
    """`name` without bold, accents, primes and stars."""
    stripped = _DECORATION.sub("", plain(name))
    return stripped + "}" * stripped.count("{")


def is_capital(name: str) -> bool:
    core = letter(name)
    return core.lstrip("\\")[:1].isupper() and "{" not in core
