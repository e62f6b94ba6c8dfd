"""What is bound at one place in a tree, and the values that were found under those bindings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.context.domains import Family
from derive.evaluation.values import Slot, Value
from derive.expression.tree import Node, marks_of

_ALL = (1 << 256) - 1


class Watch(NamedTuple):
    """Notes each member of `families` that is read, unless a sum or an integral has bound it."""

    families: set[Family]
    found: dict[Slot, Node]


class Average(NamedTuple):
    """An average over `families`, which began in the frame `start`."""

    families: set[Family]
    start: Frame


class Frame:
    """The bindings of `outer`, and more. A tree with none of `marks` has one value in both."""

    __slots__ = (
        "average", "bound", "bound_names", "depth", "derivatives", "known", "marks", "outer",
        "sampled", "shadowed", "watch", "width",
    )  # fmt: skip

    def __init__(self, outer: Frame | None = None, marks: int = _ALL) -> None:
        if outer:  # the outermost has every mark, so nobody looks past it
            self.outer: Frame = outer
        self.marks = marks
        self.bound: dict[Slot, Value] = outer.bound if outer else {}
        self.bound_names: tuple[str, ...] = outer.bound_names if outer else ()
        # The marks of every name that is bound or watched here.
        self.shadowed: int = (outer.shadowed if outer else 0) | (marks if marks != _ALL else 0)
        self.depth: int = outer.depth if outer else 0  # how many axes come before rows and columns
        self.width: int = outer.width if outer else 1  # how many points those axes hold
        self.derivatives: int = outer.derivatives if outer else 0
        self.sampled: frozenset[Slot] = outer.sampled if outer else frozenset()  # by an average
        self.watch: Watch | None = outer.watch if outer else None
        self.average: Average | None = None  # the one whose operand is evaluated in this very frame
        self.known: dict[int, tuple[Node, Value]] = {}  # by the digest of the tree

    def bindings(self, slots: Sequence[Slot], choices: Iterable[Iterable[Value]]) -> list[Frame]:
        """A frame for each choice of values for `slots`."""
        names = [slot[0] for slot in slots]
        # An axis along which no symbol is bound belongs to the draws of the model.
        marks, bound_names = marks_of(names) or _ALL, (*self.bound_names, *names)
        frames = []
        for values in choices:
            frames.append(frame := Frame(self, marks))
            frame.bound_names, frame.bound = bound_names, self.bound.copy()
            frame.bound.update(zip(slots, values))  # noqa: B905  (checking takes as long again)
        return frames

    def watching(self, watch: Watch) -> Frame:
        frame = Frame(self, marks_of([found[0] for found in watch.families]))
        frame.watch, frame.average = watch, Average(watch.families, self)
        return frame

    def averaging(self, slots: frozenset[Slot], average: Average | None) -> Frame:
        frame = Frame(self, marks_of([slot[0] for slot in slots]))
        frame.sampled, frame.average = self.sampled | slots, average
        return frame
