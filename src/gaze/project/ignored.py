"""Asks git what it ignores."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from gaze.model.errors import GazeError
from gaze.project.git import Git

# Without the user's own list, so that every machine measures the same files.
_LIST = (
    *("-c", f"core.excludesFile={os.devnull}", "ls-files", "-z"),
    *("--others", "--ignored", "--exclude-standard", "--directory"),
)


def ignored_paths(folder: Path) -> set[Path]:
    """The files and whole folders in it. Where there is no git, none."""
    git = Git(folder)
    with suppress(GazeError):
        if folder not in (paths := _paths(folder, git.output(*_LIST))):
            return paths
    # No repository holds the folder, or one ignores all of it. Its own `.gitignore` files apply.
    with suppress(GazeError), tempfile.TemporaryDirectory() as empty:
        git.output("init", "--quiet", "--bare", "--template=", empty)
        return _paths(folder, git.output(f"--git-dir={empty}", "--work-tree=.", *_LIST))
    return set()


def _paths(folder: Path, listed: bytes) -> set[Path]:
    return {folder / name for name in os.fsdecode(listed).split("\0")[:-1]}
