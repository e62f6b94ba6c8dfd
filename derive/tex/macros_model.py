"""What a macro is, and how its arguments are taken from the tokens that follow it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from derive.tex.tokens import Token, tokenize

Body = tuple[str | int, ...]  # token texts, and the numbers of arguments from 0

# What xparse hands a macro for an absent `o` argument, and for an `s` argument.
NO_VALUE, STARRED, UNSTARRED = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


class MacroError(Exception):
    """A definition or a call that cannot be followed; the message is for the author."""


class Pending(NamedTuple):
    """A token yet to be read. `depth` counts the macro bodies that it came through."""

    text: str
    start: int
    end: int
    depth: int = 0


class Stream:
    """Tokens read one at a time, with room to put an expansion back in front."""

    def __init__(self, tokens: Iterable[Token | Pending]) -> None:
        self._rest = iter(tokens)
        self._front: list[Pending] = []
        self.reached = 0  # the furthest offset of a token taken
        self.taken = 0

    def peek(self) -> str:
        """The text of the next token; empty at the end."""
        if not self._front:
            if (token := next(self._rest, None)) is None:
                return ""
            self._front.append(Pending(*token))
        return self._front[-1].text

    def take(self) -> Pending:
        if not self.peek():
            raise MacroError("an argument is missing or never closed")
        token = self._front.pop()
        self.taken += 1
        if token.text != " " and token.end > self.reached:
            self.reached = token.end
        return token

    def push(self, tokens: Sequence[Pending]) -> None:
        self._front.extend(reversed(tokens))

    def sees(self, text: str) -> bool:
        """Whether `text` comes next after any spaces, which are dropped only if it does."""
        spaces = []
        while self.peek() == " ":
            spaces.append(self.take())
        if self.peek() == text:
            return True
        self.push(spaces[:1])
        return False

    def accept(self, text: str) -> bool:
        found = self.sees(text)
        if found:
            self.take()
        return found

    def until(self, *closer: str) -> list[Pending]:
        """The tokens before `closer` at this level of braces; `closer` is taken too."""
        tokens: list[Pending] = []
        level = 0
        while True:
            token = self.take()
            tokens.append(token)
            if not level and token.text == closer[-1] and texts(tokens[-len(closer) :]) == closer:
                return tokens[: -len(closer)]
            level += (token.text == "{") - (token.text == "}")
            if level < 0:
                raise MacroError("an argument is missing or never closed")

    def argument(self) -> list[Pending]:
        """One token, or the inside of one pair of braces."""
        if self.accept("{"):
            return self.until("}")
        if self.sees("}"):
            raise MacroError("an argument is missing or never closed")
        self.accept_space()
        return [self.take()]

    def accept_space(self) -> None:
        while self.peek() == " ":
            self.take()

    def optional(self) -> list[Pending] | None:
        return self.until("]") if self.accept("[") else None


Argument = Sequence[Pending] | Body  # as written in the call, or a default from the definition


class Parameter(NamedTuple):
    kind: Literal["required", "optional", "star", "delimited", "literal"] = "required"
    tokens: tuple[str, ...] = ()  # the default of an optional one, or else the delimiter

    def read(self, stream: Stream) -> Argument:
        match self.kind:
            case "required":
                return stream.argument()
            case "optional":
                given = stream.optional()
                return self.tokens if given is None else _unbraced(given)
            case "star":
                return (STARRED if stream.accept("*") else UNSTARRED,)
            case "delimited":
                return _unbraced(stream.until(*self.tokens))
            case "literal":
                if not all(stream.accept(text) for text in self.tokens):
                    raise MacroError("the call does not match the definition")
                return ()


Call = tuple[Body, Sequence[Argument]]
Rule = Callable[[Stream], Call | None]  # None leaves the command as it is, having taken nothing


@dataclass(frozen=True)
class Macro:
    body: Body
    parameters: tuple[Parameter, ...] = ()
    primitive: bool = False  # a \let copy of a built-in, which later definitions do not reach

    def __call__(self, stream: Stream) -> Call:
        read = [(parameter.kind, parameter.read(stream)) for parameter in self.parameters]
        return self.body, [argument for kind, argument in read if kind != "literal"]


Macros = dict[str, Macro]  # an environment has two entries, `\begin{name}` and `\end{name}`


def texts(tokens: Iterable[Pending | Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def spelled(tokens: Iterable[Pending | Token]) -> str:
    return "".join(texts(tokens)).strip()


def as_body(words: Iterable[str]) -> Body:
    """Token texts with `#1` turned into an argument's number, and `##` into `#`."""
    body: list[str | int] = []
    after_hash = False
    for word in words:
        if after_hash and word in tuple("123456789"):
            body[-1] = int(word) - 1
        elif not (after_hash and word == "#"):
            body.append(word)
        after_hash = word == "#" and not after_hash
    return tuple(body)


def template(tex: str) -> Body:
    return as_body(texts(tokenize(tex)))


def _unbraced(tokens: list[Pending]) -> list[Pending]:
    """TeX drops the braces from an argument that is a single group."""
    level = 0
    for index, token in enumerate(tokens):
        level += (token.text == "{") - (token.text == "}")
        if not level:
            return tokens[1:-1] if 0 < index == len(tokens) - 1 else tokens
    return tokens
