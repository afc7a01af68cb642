"""Temporary folders that a later run removes if their owner was killed."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gaze.engine import tree

_PREFIX = "gaze-"
_LOCK = "gaze.lock"


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        import fcntl
    except ImportError:  # Windows, where it only ever holds sources to read.
        with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
            yield Path(name).resolve()
        return
    _remove_abandoned()
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    # Locked before it gets its name, or another run could take the folder for abandoned.
    with (folder / "new").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / "new").rename(folder / _LOCK)
        try:
            yield folder
        finally:
            tree.remove(str(folder))


def _remove_abandoned() -> None:
    """A living run holds its lock."""
    import fcntl

    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with contextlib.suppress(OSError), lock.open() as held:
            if lock.parent.lstat().st_uid == os.getuid():
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                tree.remove(str(lock.parent))
