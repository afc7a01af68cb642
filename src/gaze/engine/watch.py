"""Tells whether anything in some folders was written, without walking them."""

import ctypes
import os
import sys
from collections.abc import Iterable

# From sys/inotify.h: every event but IN_ACCESS, IN_CLOSE_NOWRITE and IN_OPEN.
_WRITES = 0xFFF & ~(0x1 | 0x10 | 0x20)


class Watch:
    """Without inotify, or past its limits, the answer is always that something may have been."""

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._descriptor = -1
        self._complete = False
        if sys.platform == "linux":
            self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def cover(self, folders: Iterable[str]) -> None:
        self._complete = self._descriptor >= 0 and all(
            self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _WRITES) >= 0
            for folder in folders
        )
        self.written()

    def written(self) -> bool:
        """Whether anything was written since the last call."""
        if not self._complete:
            return True
        seen = False
        try:
            while os.read(self._descriptor, 65536):
                seen = True
        except BlockingIOError:
            pass
        return seen

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
