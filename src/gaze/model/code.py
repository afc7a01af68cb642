"""What a language finds in source code, before any test runs."""

from collections.abc import Mapping
from enum import IntEnum

from msgspec import Struct

from gaze.model.errors import Diagnostic
from gaze.model.range import Range
from gaze.model.taxonomy import EffectType, Label


class Edit(Struct, frozen=True):
    """Replace bytes `start` to `end` of a file, as it is on disk, with `text`."""

    file: str
    start: int
    end: int
    text: bytes
    first_line: int
    last_line: int
    """The edit runs when any of the lines from `first_line` to `last_line` does."""

    def apply(self, content: bytes) -> bytes:
        return content[: self.start] + self.text + content[self.end :]


class Probe(Struct, frozen=True):
    """An edit that breaks one part of an effect."""

    edit: Edit
    description: str
    """What becomes of the part, to follow its name: "one higher", "skipped"."""
    by_kind: Mapping[str, str] = {}
    """A closer description, for each kind of value that an observer may find there."""


class Breaks(Struct, frozen=True):
    """The ways to break one part."""

    near_misses: list[Probe]
    """Plausible wrong values. The part is checked if an assertion notices the first, and no
    other slips through."""
    blunt: list[Probe] = []
    """To tell a shallow check from none."""
    observer: Edit | None = None
    """Changes nothing, but notes each value: see `engine/observation.py`."""
    tripwire: Edit | None = None
    """Crashes on any value but nothing or an empty one. The near misses leave those alone, and the
    first blunt probe fills them."""
    is_pinned_by_crash: bool = False
    """A crash on the near miss shows that a handler tells it apart, so that only a blunt probe
    need fail an assertion."""
    is_private: bool = False
    """No test should read it, so all that a wrong value can do is to crash a firm assertion."""


class Strictness(IntEnum):
    """How much of a value an assertion pins."""

    TYPE = 0
    SHAPE = 1
    """Its length, truth or range."""
    TEXT = 2
    """A piece of its text."""
    VALUE = 3


Span = tuple[int, int, int, int]
"""The line and column at which an expression starts, and those at which it ends."""


class Part(Struct):
    """One value that a function decides at a site."""

    name: str
    breaks: Breaks | None = None
    no_probe_reason: str | None = None
    needs: Strictness | None = None
    """For inference: what would notice its near misses, unless the type of effect tells."""
    origin: Span | None = None
    """For inference: the expression that gives it, if the site has other parts."""
    range: Range | None = None
    """What an editor underlines."""


class Site(Struct):
    """A statement that has an effect."""

    line: int
    column: int
    last_line: int
    """The end of the statement, or of its header if it has a body."""
    parts: list[Part]
    via: str | None = None
    """The callee that has the effect, if this statement only calls it."""
    hint: str = ""
    """Where it differs from that of the effect."""


class Signal(Struct, frozen=True):
    """One piece of evidence for or against an effect being a promise."""

    source: str
    weight: int
    reasoning: str


class Classification(Struct, frozen=True):
    label: Label
    confidence: int
    signals: tuple[Signal, ...]


class Effect(Struct):
    type: EffectType
    target: str
    description: str
    """The effect in plain words, with the function as subject: "raises ValueError"."""
    hint: str
    """The kind of assertion that would check it."""
    sites: list[Site]
    classification: Classification | None = None
    is_command: bool = False
    """It is a call that is made for what it does, and not for an answer."""


class Function(Struct, kw_only=True):
    language: str
    file: str
    name: str
    """Qualified, and unique within the file: `Cart.add`, `Cart.total.setter`, `parse#2`."""
    short_name: str
    receiver: str | None
    package: str
    package_name: str = ""
    """Where it differs from the path by which the package is imported."""
    signature: str
    public: bool
    line: int
    """The line of `def` or `func`."""
    column: int
    end_line: int
    body_lines: list[tuple[int, int]]
    """Inclusive ranges of the lines that count towards its line coverage."""
    complexity: int
    effects: list[Effect]
    digest: str = ""
    """Of its body without white space, by which a baseline knows it under another name."""


class Analysis(Struct):
    """The functions of some files, by file and line, with every effect classified."""

    functions: list[Function]
    diagnostics: list[Diagnostic]
