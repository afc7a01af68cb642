"""Lets one worker have the machine to itself, to confirm a timeout, or its fixed ports."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from gaze.engine.idleness import busy_cores
from gaze.project.cores import usable_cores


class MachineLock:
    def __init__(self, shares_files: bool) -> None:
        self._shares_files = shares_files
        self.fixed_ports = threading.Lock()
        """To be taken before a turn."""
        self._door = threading.Lock()
        self._changed = threading.Condition()
        self._running = 0

    @property
    def is_reserved(self) -> bool:
        return self._door.locked()

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._door, self._changed:
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def unhurried(self) -> AbstractContextManager[None]:
        """For a second look at a wait. The others need pause only if they can have caused it."""
        is_calm = not self._shares_files and busy_cores() <= usable_cores()
        return self.together() if is_calm else self.alone()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._changed:
                self._changed.wait_for(lambda: not self._running)
            yield
