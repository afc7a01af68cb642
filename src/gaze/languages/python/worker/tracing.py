"""Records which lines and functions of the project run.

The callbacks run in the middle of tests, which may have mocked anything, so they use nothing but
strings, sets and dictionaries.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


Record = Callable[[int], None]
_TOOL, _TOOL_NAME = 4, "gaze"  # CPython reserves no use for this number.


class _ByFile(dict[str, "Any"]):
    """What `make` gives for each file name, made on first sight."""

    def __init__(self, make: Callable[[str], Any]) -> None:
        self._make = make

    def __missing__(self, filename: str) -> Any:
        self[filename] = self._make(filename)
        return self[filename]


class _Tracing:
    """Reports a line each time that it runs. Any tracer at all halves the speed of the tests."""

    def __init__(self, record_for: Callable[[str], Record | None]) -> None:
        callbacks = _ByFile(lambda name: (record := record_for(name)) and _line_callback(record))
        self._on_call: Any = lambda frame, _event, _argument: callbacks[frame.f_code.co_filename]

    def start(self) -> None:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def start_cheaply(self) -> None:
        """A thread that starts now may still be running when its lines are wanted."""
        threading.settrace(self._on_call)

    def start_midway(self) -> None:
        self.start()
        frame: FrameType | None = sys._getframe()
        while frame:
            frame.f_trace = self._on_call(frame, "call", None)
            frame = frame.f_back

    def stop(self) -> bool:
        intact = sys.gettrace() is self._on_call
        threading.settrace(None)
        sys.settrace(None)
        return intact


def _line_callback(record: Record) -> Any:
    def on_line(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            record(frame.f_lineno)
        return on_line

    return on_line


class _Monitoring:
    """Reports a line once after each start, so that loops run at full speed."""

    def __init__(self, record_for: Callable[[str], Record | None], api: Any) -> None:
        self._api = api
        records, disable = _ByFile(record_for), api.DISABLE

        def on_line(code: CodeType, line: int) -> object:
            if record := records[code.co_filename]:
                record(line)
            return disable

        self._on_line = on_line

    def start(self) -> None:
        api = self._api
        if not api.get_tool(_TOOL):
            api.use_tool_id(_TOOL, _TOOL_NAME)
        api.register_callback(_TOOL, api.events.LINE, self._on_line)
        api.set_events(_TOOL, api.events.LINE)
        api.restart_events()

    start_midway = start_cheaply = start

    def stop(self) -> bool:
        api = self._api
        is_ours = api.get_tool(_TOOL) == _TOOL_NAME
        intact = is_ours and api.get_events(_TOOL) == api.events.LINE
        if is_ours:
            api.set_events(_TOOL, 0)
        return bool(intact)


def _line_events(record_for: Callable[[str], Record | None]) -> _Tracing | _Monitoring:
    api = getattr(sys, "monitoring", None)  # From Python 3.12.
    if api and api.get_tool(_TOOL) in (None, _TOOL_NAME):
        return _Monitoring(record_for, api)
    return _Tracing(record_for)


class LineTracer:
    def __init__(self, sources: list[str]) -> None:
        self._basenames = {source.rpartition("/")[2] for source in sources}
        self._lines: dict[str, set[int]] = {}
        self._events = _line_events(self._record_for)

    def _record_for(self, filename: str) -> Record | None:
        if filename.rpartition("/")[2] not in self._basenames or "/_pytest/" in filename:
            return None
        return self._lines.setdefault(filename, set()).add

    def start(self, is_wanted: bool = True) -> None:
        """Lines that are not wanted may be left out."""
        (self._events.start if is_wanted else self._events.start_cheaply)()

    def stop(self) -> bool:
        """False if something removed the tracer, so that lines may have been missed."""
        return self._events.stop()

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

    def record_for(filename: str) -> Record | None:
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
                    events.stop()

        return record

    events = _line_events(record_for)
    # After a fork, the functions that are under way go on in this process too.
    events.start_midway()


def read_trace(content: bytes) -> dict[str, set[int]]:
    lines: dict[str, set[int]] = {}
    for record in os.fsdecode(content).split("\0")[:-1]:
        line, _, filename = record.partition(" ")
        if line.isdigit():
            lines.setdefault(filename, set()).add(int(line))
    return lines
