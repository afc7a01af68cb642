"""Changes to objects, undone after each test, and paths that may or may not be taken."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from gaze.languages.python.inference.machine import DeadEnd, Machine, Thrown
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


class Heap(Machine):
    def store(self, fields: dict[str, Value], name: str, value: Value, doubt: int = 0) -> None:
        """`doubt` is that under which the object was made: a less certain store only adds."""
        old = fields.get(name)
        self.journal.append((fields, name, old))
        value = value.plus(self.control)
        fields[name] = join(old, value) if self.doubt > doubt else value

    def change(self, box: Box, deps: int = 0) -> bool:
        """Note a change to `box`, and say whether its content is still known exactly."""
        if box not in self.saved:
            self.saved[box] = (box.items[:], dict(box.table), box.exact, box.marks)
        box.marks |= deps | self.control
        if self.doubt > box.doubt:
            box.exact = False
        if len(box.items) > MOST_ITEMS:
            box.items, box.exact = [join_all(box.items)], False
        return box.exact

    def undo(self) -> None:
        for fields, name, old in reversed(self.journal):
            if old is None:
                fields.pop(name, None)
            else:
                fields[name] = old
        for box, state in self.saved.items():
            box.items, box.table, box.exact, box.marks = state
        self.journal, self.saved = [], {}

    def collection(self, kind: type, items: Iterable[Value], exact: bool = True) -> Value:
        elements = list(items)
        if kind is set or kind is frozenset:
            keys = [key_of(each) for each in elements]
            exact = exact and UNKNOWN not in keys and len(set(keys)) == len(keys)
        return Value(Box(kind, elements, {}, exact, 0, self.doubt))

    def dictionary(self, entries: dict[str, Value]) -> Value:
        table = {name: (Value(name), value) for name, value in entries.items()}
        return Value(Box(dict, [], table, True, 0, self.doubt))

    def foreign(self, name: str, marks: int = 0) -> Foreign:
        return Foreign(name, Box(object, [], {}, False, marks))

    def channel(self, name: str) -> Foreign:
        if name not in self.world:
            self.world[name] = self.foreign(name)
        return self.world[name]

    def child(self, parent: Foreign, name: object) -> Value:
        """The attribute of a mock, or the entry of a folder."""
        table = parent.state.table
        if name not in table:
            made = self.foreign(parent.name, parent.state.marks & MOCKED)
            made.member = str(name)
            table[name] = (Value(name), Value(made))
        return table[name][1]

    def guess(self, deps: int) -> Value:
        self.guesses += 1
        self.used |= deps
        return Value(UNKNOWN, deps)

    def error(self, name: str, deps: int = 0) -> DeadEnd:
        """A built-in exception, to be raised by the caller."""
        error = Value(External(f"builtins.{name}"))
        self.thrown.append(Thrown(error, 0, deps | self.control, self.doubt + 1))
        return DeadEnd()

    def fork(self, paths: Sequence[Callable[[], bool]]) -> bool:
        """Follow each of several paths, and merge the variables of those that go on."""
        frame = self.frame
        scope, exits, doubt = frame.scope, frame.exits, self.doubt
        before, survivors = scope.names, []
        try:
            for path in paths:
                scope.names = dict(before)
                self.doubt = doubt + 1
                if self.survives(path):
                    survivors.append(scope.names)
        finally:
            scope.names = before
        self.merge(survivors)
        # After `if unknown: return`, the rest of the function is in doubt too.
        self.doubt = doubt + (frame.exits > exits)
        return bool(survivors)

    def merge(self, states: Sequence[dict[str, Value]]) -> None:
        if states:
            merged = dict(states[0])
            for state in states[1:]:
                for name, value in state.items():
                    if merged.get(name) is not value:
                        merged[name] = join(merged.get(name), value)
            self.frame.scope.names.update(merged)

    def survives(self, path: Callable[[], bool]) -> bool:
        try:
            return path()
        except DeadEnd:
            return False

    def any_of(self, ways: Iterable[Callable[[], Value]]) -> Value:
        """The value of an expression that is computed in one of several ways."""
        result = None
        for way in ways:
            if value := self.perhaps(way):
                result = join(result, value)
        if result is None:
            raise DeadEnd
        return result

    def perhaps(self, way: Callable[[], Value]) -> Value | None:
        doubt = self.doubt
        self.doubt += 1
        try:
            return way()
        except DeadEnd:
            return None
        finally:
            self.doubt = doubt

    def spread(self, value: Value, operation: Callable[[Value], Value]) -> Value:
        """Apply an operation to each thing that `value` may be."""
        options = value.ref.options
        return self.any_of(partial(operation, Value(each, value.deps)) for each in options)
