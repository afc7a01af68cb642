"""Calls into code that we cannot see: what goes in may come out, or stay in the receiver."""

import ast
import sys
from dataclasses import dataclass
from functools import partial

from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Calls
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.heap import CONSOLES, Heap
from gaze.languages.python.inference.protocols import Protocols
from gaze.languages.python.inference.state import State
from gaze.languages.python.inference.subclassing import real_class
from gaze.languages.python.inference.values import (
    ANYTHING,
    CAPTURED,
    CONSTANTS,
    FLAGS,
    MOCKED,
    NONE,
    SPREAD,
    UNKNOWN,
    UNTRACED,
    Arguments,
    Bound,
    Box,
    Either,
    Foreign,
    Function,
    Instance,
    Keywords,
    Method,
    Value,
    deep,
    join_all,
)

_WRITING = ("write", "put", "send", "append", "add", "update", "set", "execute", "dump", "extend")
_LOG_LEVELS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")
_PADDING = ("center", "ljust", "rjust", "zfill", "expandtabs", "format", "to_bytes")
_FILE_FUNCTIONS = ("os.", "shutil.", "pathlib.", "builtins.open", "io.open", "codecs.open", "gzip.")
_WRAPPERS = ("io.TextIOWrapper", "io.Buffered", "csv.", "sqlite3.connect", "logging.StreamHandler")
_NOT_CALLING = (
    "pytest.",
    "inspect.",
    "typing.",
    "weakref.",
    "atexit.",
    "dataclasses.",
    "builtins.",
)


@dataclass(slots=True)
class ForeignCalls:
    state: State
    heap: Heap
    attributes: Attributes
    protocols: Protocols
    containers: Containers
    calls: Calls

    def call_method(self, receiver: Value, name: str, args: Arguments, keywords: Keywords) -> Value:
        """Call a method that the project does not define."""
        ref = receiver.ref
        if type(ref) is Instance:
            return self._inherited_method(receiver, name, args, keywords)
        if type(ref) is Box:
            return self.containers.box_method(receiver, name, args, keywords)
        if type(ref) is Foreign:
            return self.call_foreign(receiver, name, args, keywords)
        if type(ref) is Either:
            return self.state.spread(
                receiver, lambda each: self.call_method(each, name, args, keywords)
            )
        if name == "join" and args:
            args = [Value(self.protocols.elements(args[0]))]
        if name == "format":
            args = [self.protocols.text(each) for each in args]
        deps = self.protocols.contents(receiver) | self.protocols.inputs(args, keywords)
        plain = [_plain(each) for each in args]
        is_pure = type(ref) in CONSTANTS and name not in _PADDING and not name.startswith("_")
        if is_pure and not keywords and UNKNOWN not in plain and hasattr(ref, name):
            return self.protocols.fold(getattr(ref, name), plain, deps)
        return self.state.guess(deps)

    def _inherited_method(
        self, receiver: Value, name: str, args: Arguments, keywords: Keywords
    ) -> Value:
        base = receiver.ref.base
        if name == "__setattr__" and len(args) == 2 and type(args[0].ref) is str:
            self.attributes.set_attribute(receiver, args[0].ref, args[1], raw=True)
            return NONE
        if base is None:
            return Value(UNKNOWN, receiver.deps)
        if name == "__init__" and type(base.ref) is Foreign:
            self.heap.change(base.ref.state, self.protocols.inputs(args, keywords))
            return NONE
        return self.call_method(base.plus(receiver.deps), name, args, keywords)

    def call_foreign(
        self, receiver: Value, name: str, args: Arguments, keywords: Keywords
    ) -> Value:
        ref: Foreign = receiver.ref
        if name == "readouterr":
            return self._read_captured()
        if name.startswith(
            ("pop", "clear", "remove", "sort", *_WRITING)
        ) and self.containers.break_link(receiver):
            return Value(UNKNOWN, UNTRACED)
        if ref.state.marks & MOCKED:
            return self._call_mock(ref, args, keywords)
        deps = receiver.deps | self.protocols.inputs(args, keywords)
        if name in ("join", "joinpath") and ref.name == "path" and args:
            return self.protocols.operate("truediv", receiver, args[0])
        if ref.name.startswith("logging.") and name in _LOG_LEVELS:
            self.heap.change(self.heap.channel("log").state, deps)
            return NONE
        if name.startswith(_WRITING) or self._is_for_effect():
            if not (self.state.in_background and ref.name in CONSOLES):
                self.heap.change(ref.state, deps)
            deps = 0 if ref.name in CONSOLES else deps
        self.state.guesses += 1
        self.state.used |= deps
        deps |= self._call_callbacks(args, keywords, deps)
        return Value(Foreign(ref.name, ref.state, member="()"), deps)

    def _is_for_effect(self) -> bool:
        frame = self.state.frame
        return bool(frame.bits.action) or (type(frame.statement) is ast.Expr and not frame.in_test)

    def _call_mock(self, mock: Foreign, args: Arguments, keywords: Keywords) -> Value:
        self.heap.change(mock.state, self.protocols.inputs(args, keywords))
        self.state.guesses += 1
        table = mock.state.table
        if "wraps" in table or (
            "side_effect" in table and type(table["side_effect"][1].ref) is Function
        ):
            return self.calls.call((table.get("wraps") or table["side_effect"])[1], args, keywords)
        if "side_effect" in table:
            return Value(UNKNOWN, MOCKED)
        return self.heap.child(mock, "return_value").plus(MOCKED)

    def _read_captured(self) -> Value:
        """A read empties the buffers. After one that may not have happened, they are uncertain."""
        is_uncertain = self.state.doubt < self.state.read_in_doubt
        self.state.read_in_doubt = self.state.doubt
        parts = []
        for name in CONSOLES:
            state = self.heap.channel(name).state
            parts.append(Value(UNKNOWN, CAPTURED | (UNTRACED if is_uncertain else state.marks)))
            self.state.captured |= state.marks
            state.marks = 0
        return self.calls.call(self.heap.external("pytest.CaptureResult"), parts)

    def call_unknown(self, name: str, args: Arguments, keywords: Keywords) -> Value:
        """Call a function outside the project for which there is no model."""
        deps = self.protocols.inputs(args, keywords)
        self.state.guesses += 1
        is_standard = name.partition(".")[0] in sys.stdlib_module_names or name == "pytest.approx"
        if self.state.frame.in_test and deps & CAPTURED and not is_standard:
            for each in (*args, *keywords.values()):
                self.containers.break_link(each)
            return Value(UNKNOWN, UNTRACED)
        if name.startswith(_FILE_FUNCTIONS + _WRAPPERS) and (file := self._file_in(name, args)):
            if self.state.frame.bits.action:
                self.heap.change(file.state, deps)
            return Value(Foreign("path", file.state, member="()" * name.startswith("os.")), deps)
        if not name.startswith(_NOT_CALLING):
            deps |= self._call_callbacks(args, keywords, deps)
        if self.state.frame.bits.action:
            self._change_arguments(name, args, deps)
        kind = real_class(name)
        if not name or (kind and not issubclass(kind, BaseException)):
            return Value(UNKNOWN, deps)
        name = "path" if name.startswith("tempfile.") else name
        return Value(Foreign(name, self.heap.foreign(name).state, args, keywords), deps)

    def _change_arguments(self, name: str, args: Arguments, deps: int) -> None:
        if name.startswith("logging."):
            self.heap.change(self.heap.channel("log").state, deps)
        elif name.startswith("os."):
            self.heap.change(self.heap.channel("os.environ").state, deps)
        for each in args:
            if type(each.ref) in (Box, Foreign):
                box = getattr(each.ref, "state", each.ref)
                self.heap.change(box, deps)
                box.exact = False

    def _file_in(self, function: str, args: Arguments) -> Foreign | None:
        if not args:
            return None
        is_copy = function.startswith(("shutil.copy", "shutil.move", "os.rename", "os.replace"))
        path = args[-1 if is_copy else 0].ref
        if type(path) is str:
            path = self.heap.channel(f"file {path}")
        for part in args[1:] if function in ("os.path.join", "pathlib.Path") else ():
            if type(path) is Foreign and type(part.ref) is str:
                path = self.heap.child(path, part.ref).ref
        return path if type(path) is Foreign else None

    def _call_callbacks(self, args: Arguments, keywords: Keywords, deps: int) -> int:
        given = {SPREAD: Value(UNKNOWN, deps)}
        results = [
            self.state.perhaps(partial(self.calls.call, each, [], given)) or ANYTHING
            for each in (*args, *keywords.values())
            if type(each.ref) in (Function, Bound)
        ]
        return deep(join_all(results)) if results else 0

    def write_to(self, stream: Value, deps: int) -> Value:
        text = Value(UNKNOWN, deps & ~FLAGS)
        writer = self.attributes.find_attribute(stream, "write") or Value(Method(stream, "write"))
        self.calls.call(writer, [text])
        return NONE


def _plain(value: Value) -> object:
    """A constant, or a tuple of constants; otherwise UNKNOWN."""
    ref = value.ref
    if type(ref) is Box and ref.exact and ref.kind is not dict:
        items = tuple(each.ref for each in ref.items)
        return items if all(type(each) in CONSTANTS for each in items) else UNKNOWN
    return ref if type(ref) in CONSTANTS else UNKNOWN
