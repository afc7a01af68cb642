"""Makes objects and changes them. The changes are undone after each test."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gaze.languages.python.inference.state import State
from gaze.languages.python.inference.values import (
    MOCKED,
    UNKNOWN,
    Box,
    External,
    Foreign,
    Value,
    join,
    join_all,
    key_of,
)

MOST_ITEMS = 40
CONSOLES = ("sys.stdout", "sys.stderr")


@dataclass(slots=True)
class Heap:
    state: State
    externals: dict[str, Value] = field(default_factory=dict)
    patched: dict[str, Value] = field(default_factory=dict)
    """What has been assigned to names in modules outside the project."""

    def store(self, fields: dict[str, Value], name: str, value: Value, doubt: int = 0) -> None:
        """`doubt` is that under which the object was made: a less certain store only adds."""
        old = fields.get(name)
        self.state.old_fields.append((fields, name, old))
        value = value.plus(self.state.control)
        fields[name] = join(old, value) if self.state.doubt > doubt else value

    def change(self, box: Box, deps: int = 0) -> bool:
        """Note a change to `box`, and say whether its content is still known exactly."""
        if box not in self.state.old_boxes:
            self.state.old_boxes[box] = (box.items[:], dict(box.table), box.exact, box.marks)
        box.marks |= deps | self.state.control
        if self.state.doubt > box.doubt:
            box.exact = False
        if len(box.items) > MOST_ITEMS:
            box.items, box.exact = [join_all(box.items)], False
        return box.exact

    def undo(self) -> None:
        for fields, name, old in reversed(self.state.old_fields):
            if old is None:
                fields.pop(name, None)
            else:
                fields[name] = old
        for box, state in self.state.old_boxes.items():
            box.items, box.table, box.exact, box.marks = state
        self.state.old_fields, self.state.old_boxes = [], {}

    def collection(self, kind: type, items: Iterable[Value], exact: bool = True) -> Value:
        elements = list(items)
        if kind is set or kind is frozenset:
            keys = [key_of(each) for each in elements]
            exact = exact and UNKNOWN not in keys and len(set(keys)) == len(keys)
        return Value(Box(kind, elements, {}, exact, 0, self.state.doubt))

    def dictionary(self, entries: dict[str, Value]) -> Value:
        table = {name: (Value(name), value) for name, value in entries.items()}
        return Value(Box(dict, [], table, True, 0, self.state.doubt))

    def foreign(self, name: str, marks: int = 0) -> Foreign:
        return Foreign(name, Box(object, [], {}, False, marks))

    def channel(self, name: str) -> Foreign:
        if name not in self.state.channels:
            self.state.channels[name] = self.foreign(name)
        return self.state.channels[name]

    def child(self, parent: Foreign, name: object) -> Value:
        """The attribute of a mock, or the entry of a folder."""
        table = parent.state.table
        if name not in table:
            made = self.foreign(parent.name, parent.state.marks & MOCKED)
            made.member = str(name)
            table[name] = (Value(name), Value(made))
        return table[name][1]

    def external(self, dotted: str) -> Value:
        """What a name outside the project stands for."""
        if dotted in self.patched:
            return self.patched[dotted]
        if dotted in CONSOLES:
            return Value(self.channel(dotted))
        if dotted not in self.externals:
            self.externals[dotted] = Value(External(dotted))
        return self.externals[dotted]
