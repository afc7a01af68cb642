"""Reads what observers noted.

An observer appends a line for each value to the file that `_GAZE_OBSERVED` names: a word for the
kind of value, a space, and a digest of it. The digests never leave the scratch space.
"""

from pathlib import Path

from gaze.model.outcome import Observation

VARIABLE = "_GAZE_OBSERVED"


def taken(notes: Path) -> list[str]:
    """The lines, in an order that does not depend on threads. The file is left empty."""
    notes.touch()
    lines = notes.read_text("ascii", "replace").splitlines()
    notes.write_bytes(b"")
    return sorted(lines)


def compared(first: list[str], second: list[str]) -> Observation | None:
    return Observation(first[0].partition(" ")[0], first != second) if first else None
