"""Puts agent files in a project, and loses nothing that the user wrote there."""

import hashlib
import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from gaze.extras.assist.agent_files import AgentFile
from gaze.model.errors import GazeError
from gaze.project.state import write_atomically

# The digest tells a file that an earlier version wrote from one that somebody has edited.
_STAMP = "\n<!-- gaze init rewrites this file. Digest: {} -->\n"


def install(root: Path, files: Sequence[AgentFile], *, force: bool) -> Iterator[tuple[str, str]]:
    """Write the files, and say what became of each. Every place is checked before the first."""
    places = [_place(root, file) for file in files]
    for file, path in zip(files, places, strict=True):
        outcome, remark = _write(path, file, force)
        yield outcome, f"{path.relative_to(root).as_posix()}{remark}"


def _place(root: Path, file: AgentFile) -> Path:
    # A second copy under the folder's other spelling would hide the one that is there.
    paths = [root / name for name in file.paths]
    path = next(filter(os.path.lexists, paths), paths[0])
    folder = path.parent.relative_to(root)
    if not Path(os.path.realpath(path.parent)).is_relative_to(root):
        raise GazeError(
            f"{folder} leads out of the project through a symbolic link, so nothing was written; "
            "replace the link with a folder"
        )
    for each in (path.parent.parent, path.parent):
        if os.path.lexists(each) and not each.is_dir():
            raise GazeError(f"{each} is not a folder, so nothing was written; move it away")
    if path.exists() and not (path.is_file() or path.is_symlink()):
        raise GazeError(f"{path} is not a file, so nothing was written; move it away")
    return path


def _write(path: Path, file: AgentFile, force: bool) -> tuple[str, str]:
    """A link is replaced or left, and never written through."""
    content = file.text.encode() if file.is_users else _stamped(file.text.encode())
    if not os.path.lexists(path):
        write_atomically(path, content)
        return "created", ""
    old = None if path.is_symlink() else _normalised(path.read_bytes())
    if old == content:
        return "unchanged", ""
    remark = ""
    if not force:
        if old is None or file.is_users:
            return "kept", f" ({'yours' if old is not None else 'a link'}; --force replaces it)"
        if not _is_unedited(old):
            remark = f" (the old text is in {_back_up(path).name})"
    write_atomically(path, content)
    return "updated", remark


def _normalised(content: bytes) -> bytes:
    """Without what git or an editor may have changed unasked."""
    return content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def _is_unedited(content: bytes) -> bool:
    return content == _stamped(content.rpartition(b"\n<!--")[0])


def _back_up(path: Path) -> Path:
    names = (f"{path.name}.bak{number if number > 1 else ''}" for number in count(1))
    backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    write_atomically(backup, path.read_bytes())
    return backup


def _stamped(content: bytes) -> bytes:
    return content + _STAMP.format(hashlib.sha256(content).hexdigest()[:12]).encode()
