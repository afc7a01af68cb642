"""Describes a folder's contents, and makes a folder match a description."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from typing import NamedTuple

from gaze.model.errors import GazeError


class Entry(NamedTuple):
    mode: int
    size: int = 0
    modified: int = 0
    link: str = ""

    @classmethod
    def of(cls, item: os.DirEntry[str]) -> "Entry":
        if item.is_symlink():
            return cls.linking_to(os.readlink(item.path))
        status = item.stat()
        if item.is_dir():
            return cls(status.st_mode | stat.S_IRWXU)
        return cls(status.st_mode, status.st_size, status.st_mtime_ns)

    @classmethod
    def linking_to(cls, target: str) -> "Entry":
        return cls(stat.S_IFLNK, link=target)


class Snapshot(NamedTuple):
    entries: dict[str, Entry]
    """By path within the folder; a folder comes before what it holds."""
    content: Callable[[str], str]
    """Where a file's content is kept."""

    def folders(self) -> list[str]:
        return [path for path, entry in self.entries.items() if stat.S_ISDIR(entry.mode)]


def walk(folder: str, descend: Callable[[str], bool]) -> Iterator[tuple[str, Entry]]:
    """Each path within `folder`. A subfolder is entered, after it is yielded, if `descend` says."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            with os.scandir(f"{folder}/{prefix}") as listing:
                found = [(prefix + item.name, Entry.of(item)) for item in listing]
        except (PermissionError, FileNotFoundError):
            continue
        for path, entry in found:
            yield path, entry
            if stat.S_ISDIR(entry.mode) and descend(path):
                pending.append(path + "/")


def remove(path: str) -> None:
    """Remove a file or a whole folder, whatever permissions a test left on it."""
    if not stat.S_ISDIR(os.lstat(path).st_mode):
        os.unlink(path)
        return
    os.chmod(path, stat.S_IRWXU)
    for name in os.listdir(path):
        remove(f"{path}/{name}")
    os.rmdir(path)


def restore(folder: str, snapshot: Snapshot) -> None:
    """Make `folder` hold exactly what `snapshot` describes. Links are never followed."""
    intact: set[str] = set()
    for path, entry in walk(folder, intact.__contains__):
        if entry == snapshot.entries.get(path) and _is_open(f"{folder}/{path}", entry):
            intact.add(path)
        else:
            remove(f"{folder}/{path}")
    for path, entry in snapshot.entries.items():
        if path not in intact:
            _make(f"{folder}/{path}", entry, snapshot.content(path))


def _is_open(path: str, entry: Entry) -> bool:
    return not stat.S_ISDIR(entry.mode) or os.lstat(path).st_mode == entry.mode


def _make(path: str, entry: Entry, content: str) -> None:
    if entry.link:
        # Links are for tests. Windows runs none, and lets few users make links.
        with suppress(OSError) if os.name == "nt" else nullcontext():
            os.symlink(entry.link, path)
    elif stat.S_ISDIR(entry.mode):
        os.mkdir(path)
        os.chmod(path, stat.S_IMODE(entry.mode))
    else:
        require_unchanged(content, entry)
        shutil.copyfile(content, path)
        os.chmod(path, stat.S_IMODE(entry.mode))
        os.utime(path, ns=(entry.modified, entry.modified))


def require_unchanged(path: str, entry: Entry) -> None:
    status = os.stat(path)
    if (status.st_size, status.st_mtime_ns) != (entry.size, entry.modified):
        raise GazeError(f"{path} changed while Gaze was running; run it again")
