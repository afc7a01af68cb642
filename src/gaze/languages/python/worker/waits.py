"""Skips ahead to the end of a timed wait, when nothing at all could happen before it.

Tests of threads guard against a hang with long timeouts, and each edit that breaks them would sit
through one. If every thread is blocked, the next event is the earliest timeout. Only a clock could
tell that it came early, so a trial in which one is read afterwards is given up and run again.
"""

import datetime
import selectors
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

from . import hazards

_SHORTEST_SKIPPED_SECONDS = 0.5
_MOST_SKIPPED_SECONDS = 120
_GLANCE_SECONDS = 0.02
_OWN_CLOCKS = ("/_pytest/", "/logging/", "/unittest/", __file__)


class Waits:
    _clock = staticmethod(time.monotonic)

    def __init__(self, give_up: Callable[[str], None]) -> None:
        self._give_up = give_up
        self._skipped = 0.0
        self._deadlines: dict[int, float] = {}
        self._changes = 0
        module: Any = threading
        allocate, join = module._allocate_lock, threading.Thread.join

        def joining(thread: threading.Thread, timeout: float | None = None) -> None:
            def has_ended(seconds: float) -> bool:
                join(thread, seconds)
                return not thread.is_alive()

            self.wait(has_ended, timeout) if timeout else join(thread, timeout)

        # Conditions, and so events, barriers and queues, wait on a lock from this function.
        module._allocate_lock = lambda: _Waiter(allocate(), self)
        module._time = self._now
        module.Thread.join = joining
        _watch_event_loops(give_up)

    def _now(self) -> float:
        return self._clock() + self._skipped

    def wait(self, attempt: Callable[[float], bool], timeout: float) -> bool:
        """As `attempt(timeout)`, which blocks for at most that long."""
        if timeout < _SHORTEST_SKIPPED_SECONDS:
            return attempt(timeout)
        me, deadline, seen = threading.get_native_id(), self._now() + timeout, None
        self._deadlines[me] = deadline
        self._changes += 1
        try:
            while (remaining := deadline - self._now()) > 0:
                if attempt(min(remaining, _GLANCE_SECONDS)):
                    return True
                if deadline <= min(list(self._deadlines.values())):
                    earlier, seen = seen, (self._changes, hazards.others_blocked(self._deadlines))
                    if seen == earlier and seen[1] is not None:
                        self._skipped += max(0, deadline - self._now())
                if self._skipped > _MOST_SKIPPED_SECONDS:
                    self._give_up("deadlock")
            return False
        finally:
            del self._deadlines[me]
            self._changes += 1
            self.watch_clocks()

    def watch_clocks(self) -> None:
        if self._skipped:
            threading.setprofile(self._on_call)
            sys.setprofile(self._on_call)

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            owner = getattr(function, "__self__", None)
            is_clock = owner is time or owner is datetime.datetime
            if is_clock and not any(part in frame.f_code.co_filename for part in _OWN_CLOCKS):
                self._give_up("needs_real_time")

    def end_test(self) -> None:
        if self._skipped:
            threading.setprofile(None)
            sys.setprofile(None)
            self._skipped = 0


def _watch_event_loops(give_up: Callable[[str], None]) -> None:
    """An asyncio loop with no timer and no socket but its own can be woken only by a thread."""
    kind: Any = selectors.DefaultSelector
    select = kind.select

    def selecting(selector: Any, timeout: float | None = None) -> Any:
        is_idle = timeout is None and sys._getframe(1).f_code.co_name == "_run_once"
        seen = None
        while is_idle and len(selector.get_map()) == 1:
            if events := select(selector, _GLANCE_SECONDS):
                return events
            earlier, seen = seen, hazards.others_blocked(())
            if seen is not None and seen == earlier:
                give_up("deadlock")
        return select(selector, timeout)

    kind.select = selecting


class _Waiter:
    def __init__(self, lock: Any, waits: Waits) -> None:
        self._lock, self._waits = lock, waits
        self.release, self.locked = lock.release, lock.locked
        self._at_fork_reinit = lock._at_fork_reinit

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if blocking and timeout > 0:
            return self._waits.wait(lambda seconds: self._lock.acquire(True, seconds), timeout)
        is_acquired: bool = self._lock.acquire(blocking, timeout)
        self._waits.watch_clocks()
        return is_acquired

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()
