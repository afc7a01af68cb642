"""The `.gaze` folder, where Gaze keeps what it stores between runs."""

import os
from contextlib import suppress
from pathlib import Path

from gaze.model.errors import GazeError

_GITIGNORE = b"# Written by Gaze. Only the baseline belongs in git.\n*\n!baseline.json\n"


def state_folder(root: Path) -> Path:
    """The project's `.gaze` folder, created if need be and hidden from git."""
    folder = root / ".gaze"
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", _GITIGNORE)
    return folder


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a reader, even after we are killed, finds it whole or as it was."""
    # Not mkstemp: its files are private, where a report should follow the user's umask.
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise GazeError(
            f"Cannot write {path}: {error.strerror}. "
            f"Check that {path.parent} is a folder that you may write to."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
