"""What the prose plainly declares: "a symmetric matrix $A$", "$X$ and $Y$ are independent"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.context.statements import Passage
from derive.documents.model import Formula, Prose
from derive.expression.tree import ABSENT, Node, Op

# An inline formula stands in the text as §number§ if it is symbols, or ¤number¤ if it is a size.
_SYMBOLS = r"(?P<symbols>§\d+§(?:(?:, and |, | and |、|和|与|，)§\d+§)*)"
_SIZE = r"(?:¤(?P<size>\d+)¤[- ]?)?"
_WORDS = r"(?P<words>(?:[\w-]+,? ){0,4}?"
_NOUN = r"(?:matri(?:x|ces)|vectors?|scalars?|constants?|variables?|numbers?|integers?))\b"
_PATTERNS = [
    re.compile(rf"{_SIZE}{_WORDS}{_NOUN} {_SYMBOLS}"),
    re.compile(
        rf"{_SYMBOLS} (?:is|are|be|denotes?|as) (?:(?:an?|the|two|some|any) )?"
        rf"{_SIZE}{_WORDS}{_NOUN}"
        r"(?! (?:of|with) (?:ones|zeros))"
    ),
    re.compile(
        rf"{_SYMBOLS} (?:is|are|be) (?:also |both |all )?{_SIZE}"
        r"(?P<words>symmetric|diagonal|orthogonal"
        r"|positive[ -](?:semi-?)?definite|positive|non-?negative|constant|fixed|binary|random)\b"
    ),
    re.compile(
        rf"{_SYMBOLS} ?(?:均|都|也)?[为是] ?{_SIZE}"
        rf"(?P<words>[^\s，。§¤]{{0,8}}?(?:矩阵|向量|标量|常数|常量|随机变量))"
    ),
    re.compile(rf"{_SIZE}(?P<words>(?:对称|协方差|对角|随机)?(?:矩阵|向量|变量|常数)) ?{_SYMBOLS}"),
]
_QUALITIES = {
    "matrix": r"matri|矩阵",
    "vector": r"vector|向量",
    "scalar": r"scalar|number|标量",
    "integer": r"integer|natural",
    "symmetric": r"(?<!skew-)(?<!anti)(?<!non-)symmetric|对称",
    "definite": r"definite|covariance|precision|correlation|协方差|正定",
    "diagonal": r"(?<![-\w])diagonal|对角",
    "orthogonal": r"orthogonal|orthonormal|正交",
    "positive": r"positive(?![ -](?:semi|def))|non-?negative",
    "random": r"(?<!non-)random|随机",
    "constant": r"constant|fixed|deterministic|non-random|design|常数|常量",
    "binary": r"binary",
    "one_hot": r"one-hot|one-of-|1-of-",
}
_INDEPENDENT = re.compile(
    r"(?<!not )(?<!necessarily )(?<!linearly )independen(?!t (?:of|from) §| variable)"
    r"|i\.i\.d|\biid\b|(?<!不)独立|независим"
)
_STOPS = re.compile(r"\b(?:of|the|an?|and|with|for|by|to|in|is|are|that|this|where|then)\b,? ")


class Description(NamedTuple):
    symbol: Node
    qualities: frozenset[str]
    size: Node  # as written: `n \times p`


def says_independent(text: str) -> bool:
    return bool(_INDEPENDENT.search(text.lower()))


def descriptions(paragraph: Sequence[Passage]) -> Iterator[Description]:
    """What a run of prose and inline formulas says of the symbols in it."""
    pieces: list[str] = []
    found: dict[int, list[Node]] = {}
    for place, passage in enumerate(paragraph):
        if isinstance(passage.block, Prose):
            pieces.append(passage.block.text.lower())
        elif isinstance(passage.block, Formula):
            mark, found[place] = _subjects(passage)
            pieces.append(f"{mark}{place}{mark}")
    if not any(found.values()):
        return
    text = re.sub(r"\s+", " ", "".join(pieces))
    if not re.search("|".join(_QUALITIES.values()), text):
        return
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            words = _STOPS.split(match["words"])[-1]
            if words != match["words"] and match.start("symbols") < match.start("words"):
                continue  # "is the rank of the matrix" describes something else
            qualities = frozenset(name for name, cue in _QUALITIES.items() if re.search(cue, words))
            size = (
                found[int(match["size"])][0]
                if match["size"] and words == match["words"]
                else ABSENT
            )
            for place in re.findall(r"\d+", match["symbols"]):
                for symbol in found[int(place)]:
                    yield Description(symbol, qualities, size)


def _subjects(passage: Passage) -> tuple[str, list[Node]]:
    """The symbols that an inline formula names, or the size that it gives."""
    trees = []
    for statement in passage.statements:
        trees += [side.tree for side in (*statement.subjects, statement.sides[0])]
    if (
        len(trees) == 1
        and trees[0].op is Op.MUL
        and len(trees[0].args) == 2
        and any(token.text == r"\times" for token in passage.statements[0].formula.tokens)
    ):
        return "¤", trees
    symbols = [tree for tree in trees if tree.op is Op.SYMBOL]
    return ("§", symbols) if symbols else ("¶", [])
