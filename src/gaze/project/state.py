"""The `.gaze` folder, where Gaze keeps what it stores between runs."""

import errno
import os
from collections.abc import Callable, Mapping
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
    write_together({path: lambda: content})


def write_together(contents: Mapping[Path, Callable[[], bytes]]) -> None:
    """Likewise, and no file is replaced until all are written: a full disk changes none."""
    # Not mkstemp: its files are private, where a report should follow the user's umask.
    suffix = os.urandom(6).hex()
    drafts = {path: path.with_name(f".{path.name}.{suffix}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path]())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise GazeError(
            f"Cannot write {path}: {error.strerror}. "
            f"Check that {path.parent} is a folder that you may write to."
        ) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
