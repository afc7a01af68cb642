"""Tells when the tests mostly wait, so that more of them could run at once."""

import math
import time
from contextlib import suppress
from pathlib import Path

GLANCE_SECONDS = 0.03
_WINDOW_SECONDS = 0.5
_IDLE_SHARE = 0.4


def busy_cores() -> float:
    """How many other threads, of any program, want a processor now. Infinite if that is unknown."""
    with suppress(OSError):
        return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1
    return math.inf


class Idleness:
    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._since = self._last = time.monotonic()
        self._idle_seconds = 0.0

    def has_lasted(self, is_reserved: bool) -> bool:
        """To be asked often. It is true once for each stretch of time that was largely idle."""
        now = time.monotonic()
        free = 0 if is_reserved else 1 - min(1, busy_cores() / self._cores)
        self._idle_seconds += free * min(now - self._last, GLANCE_SECONDS)
        self._last = now
        if now - self._since < _WINDOW_SECONDS:
            return False
        is_idle = self._idle_seconds > _IDLE_SHARE * (now - self._since)
        self._since, self._idle_seconds = now, 0
        return is_idle
