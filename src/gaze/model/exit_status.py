"""How a command ends."""

from enum import IntEnum


class ExitStatus(IntEnum):
    PASSED = 0
    GATE_FAILED = 1
    NOT_MEASURED = 2
    """Bad usage, or Gaze could not measure."""
    INTERRUPTED = 130
