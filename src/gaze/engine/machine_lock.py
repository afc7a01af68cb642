"""Lets one worker have the machine to itself, to confirm a timeout."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class MachineLock:
    def __init__(self) -> None:
        self._door = threading.Lock()
        self._changed = threading.Condition()
        self._running = 0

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

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._changed:
                self._changed.wait_for(lambda: not self._running)
            yield
