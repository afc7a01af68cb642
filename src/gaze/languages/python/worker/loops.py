"""Proves that a test will never end, long before a limit would stop it.

A loop that comes back to its head with everything that it can read unchanged goes round for ever.
Anything less than that proof is left to the limits, so a slow survivor is never cut short.
"""

import dis
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from .fingerprint import Opaque, fingerprint
from .startup import MARKS

_FIRST_LOOK_SECONDS = 0.02
_EVENTS_PER_SECOND = 50_000
_MOST_FINGERPRINTS = 40
_IMPORT = dis.opmap["IMPORT_NAME"]
_ITERATION = {dis.opmap[name] for name in ("FOR_ITER", "GET_ANEXT", "SEND") if name in dis.opmap}


class LoopWatch:
    """Takes a short look at a test each time that its processor time has tripled."""

    _setitimer = staticmethod(signal.setitimer)

    def __init__(self, on_endless: Callable[[], None]) -> None:
        self._on_endless = on_endless
        self._delay = _FIRST_LOOK_SECONDS
        self._look: _Look | None = None
        signal.signal(signal.SIGVTALRM, self._on_timer)

    def begin_test(self) -> None:
        self._delay = _FIRST_LOOK_SECONDS
        self._setitimer(signal.ITIMER_VIRTUAL, self._delay)

    def end_test(self) -> None:
        self._setitimer(signal.ITIMER_VIRTUAL, 0)
        if self._look:
            self._look.stop()

    def _on_timer(self, _number: int, frame: FrameType | None) -> None:
        try:
            self._delay *= 3
            self._setitimer(signal.ITIMER_VIRTUAL, self._delay)
            # Another thread or an alarm could still end the loop.
            is_alone = threading.active_count() == 1 and not signal.getitimer(signal.ITIMER_REAL)[0]
            if is_alone and not (self._look and self._look.is_on):
                self._look = _Look(frame, self._on_endless, self._delay * _EVENTS_PER_SECOND)
        except RecursionError:
            pass


class _Look:
    def __init__(
        self, frame: FrameType | None, on_endless: Callable[[], None], events: float
    ) -> None:
        self.is_on = True
        self._most_events = events
        self._on_endless = on_endless
        self._earlier_tracer: Any = sys.gettrace()
        self._events = self._fingerprints = 0
        self._names: set[str] = set()
        self._scopes: dict[int, dict[str, Any]] = {}
        self._positions: dict[FrameType, int] = {}
        self._states: dict[FrameType, dict[int, set[object]]] = {}
        self._tracer = self._trace
        while frame:
            if frame.f_trace is None:
                frame.f_trace = self._tracer
            frame = frame.f_back
        sys.settrace(self._tracer)

    def stop(self) -> None:
        if self.is_on and sys.gettrace() is self._tracer:
            sys.settrace(self._earlier_tracer)
        self.is_on = False
        self._positions.clear()
        self._states.clear()

    def _trace(self, frame: FrameType, event: str, _argument: object) -> Any:
        if not self.is_on:
            frame.f_trace = None
            return None
        try:
            self._observe(frame, event)
        except Exception:
            # Opaque state, or an object that resists inspection: there is no proof to be had.
            self.stop()
        return self._tracer

    def _observe(self, frame: FrameType, event: str) -> None:
        self._events += 1
        if self._events > self._most_events or self._fingerprints > _MOST_FINGERPRINTS:
            raise Opaque
        if event == "return":
            # A generator that yields hands control to a caller that may stop asking.
            self._positions.pop(frame, None)
            self._states.pop(frame, None)
        if event != "line":
            return
        code, position = frame.f_code, frame.f_lasti
        if frame not in self._positions:
            if "__import__" in code.co_names or _IMPORT in code.co_code[::2]:
                self._scopes[id(sys.modules)] = sys.modules
            self._names.update(code.co_names, (c for c in code.co_consts if type(c) is str))
            self._names.discard(MARKS)
            self._scopes[id(frame.f_globals)] = frame.f_globals
        went_back = position <= self._positions.get(frame, -1)
        self._positions[frame] = position
        if not went_back:
            return
        states = self._states.setdefault(frame, {})
        for inner in [head for head in states if head > position]:
            del states[inner]
        # A `for` loop keeps its place on the frame's stack, which we cannot read.
        operations = code.co_code[position : position + 8 : 2]
        if _ITERATION.isdisjoint(operations):
            self._fingerprints += 1
            state = fingerprint(frame, list(self._scopes.values()), self._names)
            if state in states.setdefault(position, set()):
                self._on_endless()
            states[position].add(state)
