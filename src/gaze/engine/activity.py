"""What the tests of a worker reached outside their processes."""

import os
import threading
from typing import NamedTuple

from gaze.engine.ledger import FIXED_PORT, READ


class Activity(NamedTuple):
    read: set[str]
    """The absolute path of what was opened for reading or executed, even if it does not exist."""
    servers: list[tuple[float, str]]
    """The `time.monotonic()` and the address of each connection, made or refused, to a server
    that the tests did not start."""
    binds_fixed_port: bool


class Journal:
    """The file to which the guards of one worker append."""

    def __init__(self, path: str) -> None:
        self._file = open(path, "a+b", buffering=0)  # noqa: SIM115
        self._unfinished = b""
        self._reading = threading.Lock()

    def news(self) -> Activity:
        with self._reading:
            *entries, self._unfinished = (self._unfinished + self._file.readall()).split(b"\0")
        activity = Activity(set(), [], FIXED_PORT in entries)
        for entry in entries:
            text = os.fsdecode(entry[1:])
            if entry.startswith(READ):
                activity.read.add(text)
            elif entry != FIXED_PORT:
                moment, _, address = text.partition(" ")
                activity.servers.append((float(moment), address))
        return activity

    def close(self) -> None:
        self._file.close()
