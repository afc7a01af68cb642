"""The plausible wrong values of each kind. `probe_runtime.go.txt` makes them as the test runs."""

import json
import re
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.step import Step
from gaze.languages.go.effects.variation import Varies
from gaze.languages.go.source import text
from gaze.model.code import Breaks, Edit, Probe


class How(IntEnum):
    """Numbered as in the runtime."""

    HIGHER = 0
    LOWER = 1
    EMPTY = 2
    FAR = 3
    OTHER_TEXT = 4
    OTHER_ERROR = 5
    LIKE_ERROR = 6
    NO_ERROR = 7
    NOTE_KIND = 8
    NOTE_VALUE = 9
    NOTE_VARYING = 10


Alter = Callable[[str], Edit | None]
"""Makes the edit that passes a value to `gazeProbeAlter`, given the other arguments of that."""
Skip = Callable[[], list[Probe]]
"""Leaves out the statement that delivers a value."""

# By the runtime's names for kinds: what HIGHER does, and what LOWER does if that differs.
_NEAR_MISSES = {
    "": ("slightly changed", "slightly changed the other way"),
    "number": ("one higher", "one lower"),
    "measure": ("a tenth higher", "a tenth lower"),
    "time": ("a day later", "a day earlier"),
    "bool": ("inverted",),
    "string": ("with its last character changed", "with its first character changed"),
    "slice": ("with its last element changed", "with its last element dropped"),
    "array": ("with its last element changed",),
    "map": ("with one entry changed", "with one entry dropped"),
    "struct": ("with other values in its fields",),
    "func": ("replaced by a function that does something else",),
    "chan": ("replaced by a closed channel",),
    "nil": ("not nil",),
    "machinery": ("nil",),
}
_KINDS = {
    **dict.fromkeys(("int_literal", "rune_literal"), "number"),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal", "[]byte"), "string"),
    **dict.fromkeys(("true", "false"), "bool"),
    **dict.fromkeys(("float_literal", "float32", "float64", "time.Duration"), "measure"),
    **dict.fromkeys(("function", "func_literal"), "func"),
    "time.Time": "time",
    "channel": "chan",
}
_WHOLE_NUMBER = re.compile(r"byte|rune|u?int\d*|uintptr")
ZERO = re.compile(r'nil|0|0\.0|""|false|[\w.]+\{\}')


class Value(NamedTuple):
    """What is known of a part before it runs."""

    node: Node | None
    type: Type | None
    path: tuple[str, ...] = ()
    """The fields and keys that lead to it."""

    @property
    def kind(self) -> str:
        """Empty if only a run can tell."""
        if text(self.node) == "nil":
            return "nil"
        written = self.type.pointee() if self.type else None
        syntax = self.node.type if self.node else ""
        for name in (written.basis, written.kind, syntax) if written else (syntax,):
            kind = "number" if _WHOLE_NUMBER.fullmatch(name) else _KINDS.get(name, name)
            if kind == "struct" and written and _holds_no_data(written):
                return "machinery"
            if kind and kind in _NEAR_MISSES:
                return kind
        return ""

    def probes(self, alter: Alter, *ways: tuple[How, str]) -> list[Probe]:
        edits = ((self.edit(alter, how), description) for how, description in ways)
        return [Probe(edit, description) for edit, description in edits if edit]

    def edit(self, alter: Alter, how: How) -> Edit | None:
        steps = (json.dumps(each, ensure_ascii=False) for each in self.path)
        return alter(", ".join((str(how.value), *steps)))


def _holds_no_data(record: Type) -> bool:
    fields = (record.field(name)[0] for name in record.field_names())
    return all(each and (each.kind == "channel" or each.name[:5] == "sync.") for each in fields)


def value_breaks(step: Step, value: Value, alter: Alter, skip: Skip | None = None) -> Breaks:
    """Only those that can differ for its kind, since each costs a copy of the function."""
    kind, near = value.kind, []
    for how, description in zip(How, _NEAR_MISSES[kind], strict=False):
        by_kind = {name: said[min(how, len(said) - 1)] for name, said in _NEAR_MISSES.items()}
        if edit := value.edit(alter, how):
            near.append(Probe(edit, description, {} if kind else by_kind))
    varies = step.varies(value.node) if value.node and kind != "bool" else Varies.NEVER
    blunt = []
    if kind not in ("bool", "machinery") and not ZERO.fullmatch(text(value.node)):
        blunt.append((How.EMPTY, "empty"))
    if kind in ("number", "measure") or (varies and not kind):
        blunt.append((How.FAR, "far higher"))
    observer = value.edit(alter, How(How.NOTE_KIND + varies)) if varies or not kind else None
    # That a call was made says nothing of the shape of a value that varies.
    return Breaks(near, skip() if skip and not varies else value.probes(alter, *blunt), observer)


def text_breaks(value: Value, alter: Alter) -> Breaks:
    """Of text for people, which a telling substring checks."""
    other, empty = (How.OTHER_TEXT, "with other text"), (How.EMPTY, "empty")
    return Breaks(value.probes(alter, other), value.probes(alter, empty))
