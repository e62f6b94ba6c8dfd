"""Expand an author's macros, keeping every token's place in the source."""

from collections.abc import Sequence

from derive.tex.macros_definitions import DEFINERS, define
from derive.tex.macros_model import Call, Macro, MacroError, Macros, Pending, Rule, Stream, spelled
from derive.tex.macros_packages import SUPPLIED
from derive.tex.tokens import Token, word_set

MAX_DEPTH = 50  # macro bodies within one another
MAX_WORK = 500_000  # tokens moved while one formula is expanded

# Once a document has spent its reserve, a formula may still move this many tokens for each that
# it has, so that a thousand uses of a runaway macro cost little more than one.
_RESERVE = 2 * MAX_WORK
_WORK_PER_TOKEN = 100

_FINAL = -1  # the depth of a token that is not to be expanded again
_ACTIVE = frozenset({*DEFINERS, *SUPPLIED})
_TAKES_TWO = word_set(r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom")
_TAKES_ONE = _TAKES_TWO | word_set(
    r"\sqrt \hat \widehat \bar \overline \tilde \widetilde \vec \dot \ddot \mathbf \boldsymbol"
    r" \mathrm \mathcal \mathbb"
)


class Expander:
    """Expands the formulas of one document in order; definitions met in them go into `macros`."""

    def __init__(self, macros: Macros) -> None:
        self.macros = macros
        self._reserve = _RESERVE

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """`tokens` with no macro or definition left. Raises `MacroError` with the reason."""
        if not self._needs_expanding({token.text for token in tokens}):
            return list(tokens)
        self._reserve += _WORK_PER_TOKEN * len(tokens)
        stream = Stream(tokens)
        try:
            return self._drain(stream, len(tokens) + min(MAX_WORK, self._reserve))
        finally:
            self._reserve = min(max(self._reserve - stream.taken, 0), _RESERVE)

    def _needs_expanding(self, words: set[str]) -> bool:
        if not (_ACTIVE.isdisjoint(words) and self.macros.keys().isdisjoint(words)):
            return True
        return r"\begin" in words and any(name[-1] == "}" for name in self.macros)

    def _drain(self, stream: Stream, allowance: int) -> list[Token]:
        done: list[Token] = []
        written = ""  # the last macro that the author wrote, which is the one to name
        while stream.peek():
            token = stream.take()
            name, rule = self._meaning(token, stream)
            if name in DEFINERS:
                self._define(name, stream)
                continue
            if rule and not token.depth:
                written = name
            call = _call(name, rule, token, stream) if rule else None
            if call is None:
                done.append(Token(token.text, token.start, token.end))
                continue
            if stream.taken + _size(call) > allowance:
                raise MacroError(f"the macro {written or name} expands past the limit")
            final = isinstance(rule, Macro) and rule.primitive
            depth = _FINAL if final else max(token.depth, 0) + 1
            expansion = substitute(call, token.start, stream.reached, depth)
            if len(expansion) > 1 and _is_one_argument(done, name in self.macros, rule):
                brace = Pending("{", token.start, token.end)
                stream.push([brace, *expansion, brace._replace(text="}")])
            else:
                stream.push(expansion)
        return done

    def _meaning(self, token: Pending, stream: Stream) -> tuple[str, Rule | None]:
        name = token.text
        if name in (r"\begin", r"\end") and stream.sees("{"):
            group = [stream.take()]
            while len(group) < 40 and group[-1].text != "}" and stream.peek():
                group.append(stream.take())
            name += spelled(group)
            if name not in self.macros:
                stream.push(group)
        own = None if token.depth == _FINAL else self.macros.get(name)
        return name, own or SUPPLIED.get(name)

    def _define(self, command: str, stream: Stream) -> None:
        try:
            define(command, stream, self.macros)
        except MacroError as error:
            raise MacroError(f"this {command} cannot be read: {error}") from None


def _call(name: str, rule: Rule, token: Pending, stream: Stream) -> Call | None:
    if token.depth >= MAX_DEPTH:
        raise MacroError(f"the macro {name} is recursive, or nested over {MAX_DEPTH} deep")
    stream.reached = token.end
    try:
        return rule(stream)
    except MacroError as error:
        raise MacroError(f"the macro {name} cannot be expanded: {error}") from None


def substitute(call: Call, start: int, end: int, depth: int = 1) -> list[Pending]:
    """A macro's body with its arguments put in; the body's own tokens span `start` to `end`."""
    body, arguments = call
    tokens = []
    for word in body:
        if isinstance(word, str):
            tokens.append(Pending(word, start, end, depth))
        elif word < len(arguments):
            tokens += [
                part if isinstance(part, Pending) else Pending(str(part), start, end, depth)
                for part in arguments[word]
            ]
        else:
            raise MacroError(f"a macro uses #{word + 1} but has no such argument")
    return tokens


def _size(call: Call) -> int:
    body, arguments = call
    return sum(len(arguments[w]) if isinstance(w, int) and w < len(arguments) else 1 for w in body)


def _is_one_argument(before: list[Token], own: bool, rule: Rule | None) -> bool:
    r"""Whether a macro that follows `before` stands for one whole argument, as in `\frac\ab2`."""
    recent = [token.text for token in before[-80:] if token.text != " "]
    if not recent:
        return False
    if recent[-1] in ("^", "_"):
        return not own  # after a script sign TeX takes only the first token of an author's macro
    if not (isinstance(rule, Macro) and not rule.parameters):
        return False
    if recent[-1] in _TAKES_ONE:
        return True
    level = 0
    while recent:
        word = recent.pop()
        level += (word == "}") - (word == "{")
        if level <= 0:
            break
    return not level and bool(recent) and recent[-1] in _TAKES_TWO
