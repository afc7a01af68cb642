"""Writes a draft into the user's tests: all of it, or none."""

from functools import partial
from pathlib import Path

from gaze.fix.edits import Draft
from gaze.model.errors import GazeError
from gaze.project.state import write_together


def apply(root: Path, draft: Draft) -> None:
    modes = {}
    for file, content in draft.originals.items():
        path = root / file
        if not path.is_file() or path.is_symlink() or path.read_bytes() != content:
            raise GazeError(f"{file} changed meanwhile, so no file was written; run gaze fix again")
        modes[path] = path.stat().st_mode
        if not modes[path] & 0o200:
            raise GazeError(f"{file} is read-only, so no file was written; make it writable")
    write_together({root / file: partial(bytes, new) for file, new in draft.files.items()})
    for path, mode in modes.items():
        path.chmod(mode)
