"""Whether the user lets the editor run a project's tests.

The record is in the user's own state folder. It is no setting, flag or option of the server,
since editors read all of those from files that a repository can hold.
"""

import os
from pathlib import Path

from gaze.model.errors import GazeError
from gaze.project.digests import digest
from gaze.project.state import write_atomically


def is_allowed(root: Path) -> bool:
    try:
        return _record(root).read_bytes() == _identity(root)
    except (OSError, GazeError):
        return False


def allow(root: Path) -> None:
    write_atomically(_record(root), _identity(root))


def forbid(root: Path) -> None:
    _record(root).unlink(missing_ok=True)


def _record(root: Path) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    state = state if state.is_absolute() else Path.home() / ".local" / "state"
    record = Path(os.path.realpath(state / "gaze" / "allowed" / digest(str(root))))
    if record.is_relative_to(root):
        raise GazeError(
            f"the permission to run tests cannot be kept in {state}, which is part of the "
            "project; set XDG_STATE_HOME to a folder outside it"
        )
    return record


def _identity(root: Path) -> bytes:
    """With the inode, which nobody can know who writes a record in advance."""
    return b"%b\n%d\n" % (os.fsencode(root), root.stat().st_ino)
