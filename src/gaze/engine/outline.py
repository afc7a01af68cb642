"""Splits a file of code into units, so that a change to one leaves the others as they were.

Each line of code belongs to one unit: a function's body, or the rest of the file. Comments and
blank lines belong to none.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from gaze.project.digests import digest

REST = -1
"""The mark of the unit that holds whatever is in no body."""


class Body(NamedTuple):
    mark: int
    """What stands for it in a trial's needs. Bodies that share a mark are one unit."""
    first_line: int
    last_line: int


class Unit(Struct, array_like=True):
    digest: str
    lines: list[int]


class Outline(Struct, array_like=True):
    content: str
    """A digest of the file as it is, comments and all."""
    units: dict[int, Unit]

    def moves_since(self, earlier: "Outline") -> dict[int, int]:
        """Where each line of an unchanged unit is now."""
        return {
            old: new
            for mark, unit in self.units.items()
            if mark in earlier.units and earlier.units[mark].digest == unit.digest
            for old, new in zip(earlier.units[mark].lines, unit.lines, strict=True)
        }


def code_lines(content: bytes, comments: re.Pattern[bytes]) -> list[bytes]:
    """The lines without their comments. `comments` also matches, as group 1, what hides one."""

    def kept(found: re.Match[bytes]) -> bytes:
        # In a string, blank lines and trailing spaces count.
        return found[1].replace(b"\n", b"\0\n") if found[1] else b"\n" * found[0].count(b"\n")

    text = comments.sub(kept, b"\n".join(content.splitlines()))
    return [line.rstrip() for line in text.split(b"\n")]


def units_of(lines: list[bytes], bodies: Iterable[Body]) -> dict[int, Unit]:
    """Where bodies overlap, the later one has the line."""
    marks: dict[int, int] = {}
    for body in bodies:
        marks.update(dict.fromkeys(range(body.first_line, body.last_line + 1), body.mark))
    numbers: dict[int, list[int]] = {}
    for number, line in enumerate(lines, 1):
        if line:
            numbers.setdefault(marks.get(number, REST), []).append(number)
    return {
        mark: Unit(digest([lines[number - 1] for number in held]), held)
        for mark, held in numbers.items()
    }
