"""The two files through which a worker's instrumented processes are switched and heard."""

import os
import re
import struct
from pathlib import Path
from typing import NamedTuple

_HEADER = struct.Struct("=IIIIQ")
_NOT_ZERO = re.compile(rb"[^\0]")


class Segment(NamedTuple):
    """What happened from the start of one test to the start of the next."""

    test: str
    """Empty before the first."""
    counters: bytes
    """Those that counted, with spaces between."""
    lookups: frozenset[bytes]
    """`$NAME`, `oPATH` for what was opened, `sPATH` for what was looked for, `x` for a program."""


class Trace(NamedTuple):
    segments: list[Segment]
    steps: int
    """How many blocks the last segment ran."""


class Switch(NamedTuple):
    """Numbers of copies of a function. Zero is the original."""

    edit: int = 0
    control: int = 0
    """For the second turn, if the test is to take several."""
    turns: int = 1


class TraceFiles:
    def __init__(self, folder: Path) -> None:
        self.paths = self._counts, self._notes = folder / "trace", folder / "notes"
        self._reported = 0
        for path in self.paths:
            path.touch()

    def reset(self, counters: int, reported: int, switch: Switch, is_seeded: bool) -> None:
        """Only the first `reported` counters will be read."""
        self._reported = reported
        random = 0 if is_seeded else int.from_bytes(os.urandom(8))
        with self._counts.open("r+b") as file:
            file.write(_HEADER.pack(switch.edit, reported, is_seeded, switch.control, random))
            file.truncate()
            file.truncate(_HEADER.size + 4 * counters + 4)
        os.truncate(self._notes, 0)

    def read(self) -> Trace:
        segments, test, lookups = [], "", set[bytes]()
        for note in self._notes.read_bytes().split(b"\0")[:-1]:
            if note.startswith(b"t"):
                name, _, counters = note[1:].partition(b" ")
                segments.append(Segment(test, counters, frozenset(lookups)))
                test, lookups = name.decode(errors="replace"), set()
            else:
                lookups.add(note)
        with self._counts.open("rb") as file:
            counts = file.read(_HEADER.size + 4 * self._reported)[_HEADER.size :]
        counted = dict.fromkeys(found.start() // 4 for found in _NOT_ZERO.finditer(counts))
        last = Segment(test, b" ".join(b"%d" % each for each in counted), frozenset(lookups))
        numbers = memoryview(counts).cast("I")
        return Trace([*segments, last], sum(numbers[each] for each in counted))
