"""Nests the items of one side of a relation by their brackets."""

from derive.tex.items import MAX_NESTING, Item, ParseError

OPENERS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
}
CLOSERS = frozenset(OPENERS.values())
_MATTER = CLOSERS | OPENERS.keys() | {"{"}


def opens(item: Item) -> bool:
    return item.text in OPENERS and item.items is None and not item.font


def closes(item: Item) -> bool:
    return item.text in CLOSERS and not item.font


def nest(items: list[Item]) -> list[Item]:
    """`items` with each pair of brackets as one group. Brackets need not be of one kind."""
    if not any(item.text in _MATTER or item.font == "label" for item in items):
        return list(items)
    stack: list[tuple[Item, list[Item]]] = []
    current: list[Item] = []
    for item in _without_straddling_braces(items):
        if opens(item):
            stack.append((item, current))
            current = []
            if len(stack) > MAX_NESTING:
                raise ParseError(f"brackets are nested more than {MAX_NESTING} deep")
        elif closes(item):
            if not stack:
                raise ParseError(f"the bracket {item.text} closes nothing")
            opener, outer = stack.pop()
            outer.append(Item(opener.text, opener.start, item.end, "", current, item.text))
            outer[-1].spaced = opener.spaced
            current = outer
        elif item.font != "label":
            current.append(item)
    while stack:
        opener, outer = stack.pop()
        if opener.text != r"\{" or not current or current[0].font != "environment":
            raise ParseError(f"the bracket {opener.text} is never closed")
        body = current[0]
        current = [
            *outer,
            Item("cases", opener.start, body.end, body.font, body.items),
            *current[1:],
        ]
    return current


def _without_straddling_braces(items: list[Item]) -> list[Item]:
    """Opens braces whose brackets close outside them, as in `{p(x}|y)`."""
    result: list[Item] = []
    for item in items:
        inner = item.items if item.is_brace else None
        straddles = inner and sum([opens(i) - closes(i) for i in inner if i.text in _MATTER]) != 0
        if inner and straddles and not any(i.font == "environment" for i in inner):
            result += _without_straddling_braces(inner)
        else:
            result.append(item)
    return result


def split(items: list[Item], mark: str) -> list[list[Item]]:
    """The runs of `items` between those whose text is `mark`."""
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.text == mark and item.items is None:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts
