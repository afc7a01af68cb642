"""Reads what observers noted.

An observer appends a line for each value to the file that `_GAZE_OBSERVED` names: a word for the
kind of value, a digest of it, and perhaps a digest of what the function was given, with spaces
between. The digests never leave the scratch space.
"""

from pathlib import Path

from gaze.model.outcome import Observation

VARIABLE = "_GAZE_OBSERVED"
OPAQUE = ("class", "instance")
"""The kinds that have no value to compare."""
VOID = "void"
"""The kind of None and of empty values. It sorts last, so it stands only if all are such."""


def taken(notes: Path) -> list[str]:
    """The lines, in an order that does not depend on threads. The file is left empty."""
    notes.touch()
    lines = notes.read_text("ascii", "replace").splitlines()
    notes.write_bytes(b"")
    return sorted(lines)


def compared(first: list[str], second: list[str]) -> Observation | None:
    """A value that varies with what the test passed in is one that the test can pin."""
    given = [sorted(line.split(" ")[2:] for line in lines) for lines in (first, second)]
    varies = first != second and given[0] == given[1]
    return Observation(first[0].partition(" ")[0], varies) if first else None
