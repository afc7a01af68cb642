"""Records which lines and functions of the project run.

The callbacks run in the middle of tests, which may have mocked anything, so they use nothing but
strings, sets and dictionaries.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from types import FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _install(callback: Any) -> None:
    threading.settrace(callback)
    sys.settrace(callback)


def _line_callback(record: Callable[[int], None]) -> Any:
    def on_line(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            record(frame.f_lineno)
        return on_line

    return on_line


class _Callbacks(dict[str, "Any"]):
    """The line callback of each file name, made on first sight."""

    def __init__(self, make: Callable[[str], Any]) -> None:
        self._make = make

    def __missing__(self, filename: str) -> Any:
        self[filename] = self._make(filename)
        return self[filename]

    def call_callback(self) -> Any:
        return lambda frame, _event, _argument: self[frame.f_code.co_filename]


class LineTracer:
    def __init__(self, sources: list[str]) -> None:
        self._basenames = {source.rpartition("/")[2] for source in sources}
        self._lines: dict[str, set[int]] = {}
        self._on_call = _Callbacks(self._callback_for).call_callback()

    def _callback_for(self, filename: str) -> Any:
        if filename.rpartition("/")[2] not in self._basenames or "/_pytest/" in filename:
            return None
        return _line_callback(self._lines.setdefault(filename, set()).add)

    def start(self) -> None:
        _install(self._on_call)

    def stop(self) -> bool:
        """False if something removed the tracer, so that lines may have been missed."""
        intact = sys.gettrace() is self._on_call
        _install(None)
        return intact

    def take(self) -> dict[str, frozenset[int]]:
        """The lines that ran since the last call, by the file name that the code carries."""
        taken = {name: frozenset(lines) for name, lines in list(self._lines.items()) if lines}
        for name, lines in taken.items():
            self._lines[name] -= lines
        return taken


def trace_to_file(path: str, root: str) -> None:
    """Append each new line at once: a child process may end without warning."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    write, encode = os.write, os.fsencode

    def callback_for(filename: str) -> Any:
        if filename.startswith("<") or (filename.startswith("/") and root not in filename):
            return None
        seen: set[int] = set()

        def record(line: int) -> None:
            if line not in seen:
                seen.add(line)
                try:
                    write(descriptor, encode(f"{line} {filename}\0"))
                except OSError:
                    # A daemon closes every descriptor; its lines are then unknown.
                    _install(None)

        return _line_callback(record)

    on_call = _Callbacks(callback_for).call_callback()
    _install(on_call)
    # After a fork, the functions that are under way go on in this process too.
    frame: FrameType | None = sys._getframe()
    while frame:
        frame.f_trace = on_call(frame, "call", None)
        frame = frame.f_back


def read_trace(content: bytes) -> dict[str, set[int]]:
    lines: dict[str, set[int]] = {}
    for record in os.fsdecode(content).split("\0")[:-1]:
        line, _, filename = record.partition(" ")
        if line.isdigit():
            lines.setdefault(filename, set()).add(int(line))
    return lines
