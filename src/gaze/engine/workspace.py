"""One worker's private copy of the project, with its own home and temporary folders."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gaze.engine import tree
from gaze.engine.tree import Entry, Snapshot
from gaze.engine.watch import Watch
from gaze.model.code import Edit
from gaze.model.errors import GazeError

_COPY, _HOME, _TEMPORARY = "copy", "home", "tmp"


class Workspace:
    """Tests may write anywhere in `folder`. What they wrote is undone before the next run."""

    def __init__(self, folder: Path, place: str, project: Snapshot) -> None:
        self.folder = folder
        self.root = folder / _COPY / place
        self.home = folder / _HOME
        self.temporary = folder / _TEMPORARY
        entries = dict.fromkeys((_COPY, _HOME, _TEMPORARY), Entry(stat.S_IFDIR | stat.S_IRWXU))
        entries.update((f"{_COPY}/{path}", entry) for path, entry in project.entries.items())
        self.pristine = Snapshot(entries, lambda path: project.content(path[len(_COPY) + 1 :]))
        self._current: Snapshot | None = None
        self._copy_watch = Watch()
        self._other_watch = Watch()
        self._has_empty_folders = True
        folder.mkdir()

    def snapshot(self) -> Snapshot:
        """The present state, to return to."""
        entries = {
            path: entry
            for path, entry in tree.walk(str(self.folder), lambda _: True)
            if entry.link or stat.S_ISDIR(entry.mode) or stat.S_ISREG(entry.mode)
        }
        if entries == self.pristine.entries:
            return self.pristine
        store = self.folder.with_suffix(".kept")
        store.mkdir(exist_ok=True)
        kept: dict[str, str] = {}
        for path, entry in entries.items():
            if stat.S_ISREG(entry.mode) and entry != self.pristine.entries.get(path):
                kept[path] = shutil.copy2(self.folder / path, f"{store}/{len(kept)}")
        return Snapshot(entries, lambda path: kept.get(path) or self.pristine.content(path))

    def restore(self, snapshot: Snapshot) -> None:
        is_copy_intact = snapshot is self._current and not self._copy_watch.written()
        if is_copy_intact and (
            not self._other_watch.written() or self._emptied_home_and_temporary()
        ):
            return
        self._current = None
        tree.restore(str(self.folder), snapshot)
        folders = [f"{self.folder}/{path}" for path in snapshot.folders()]
        copy = f"{self.folder}/{_COPY}"
        self._copy_watch.cover(
            [str(self.folder), *(folder for folder in folders if folder.startswith(copy))]
        )
        self._other_watch.cover(folder for folder in folders if not folder.startswith(copy))
        self._has_empty_folders = not any(
            path.startswith((f"{_HOME}/", f"{_TEMPORARY}/")) for path in snapshot.entries
        )
        self._current = snapshot

    def _emptied_home_and_temporary(self) -> bool:
        """Most tests write only here, which spares a walk of the whole copy."""
        if self._has_empty_folders:
            for folder in (self.home, self.temporary):
                for name in os.listdir(folder):
                    tree.remove(f"{folder}/{name}")
            self._other_watch.written()
        return self._has_empty_folders

    @property
    def is_copy_intact(self) -> bool:
        """As of the end of the last edit."""
        return self._current is not None

    @contextmanager
    def prepared(self, snapshot: Snapshot | None, *edits: Edit | None) -> Iterator[None]:
        """The state of `snapshot`, or the present one, with the edits made while the block runs."""
        if snapshot:
            self.restore(snapshot)
        with ExitStack() as stack:
            for edit in filter(None, edits):
                stack.enter_context(self._edited(edit))
            yield

    @contextmanager
    def _edited(self, edit: Edit) -> Iterator[None]:
        path = os.path.realpath(f"{self.root}/{edit.file}")
        if not path.startswith(f"{self.folder}/"):
            raise GazeError(
                f"{edit.file} is a link to a file outside the project, which Gaze will not edit; "
                "leave it out with --exclude"
            )
        status = os.stat(path)
        with open(path, "rb") as file:
            original = file.read()
        # A new time, so that nothing compiled from the original passes for the edited file.
        self._write(path, edit.apply(original), status, status.st_mtime_ns + 2_000_000_000)
        try:
            yield
        finally:
            if self._copy_watch.written() or self._current is None:
                self._current = None
            else:
                self._write(path, original, status, status.st_mtime_ns)

    def _write(self, path: str, content: bytes, status: os.stat_result, modified: int) -> None:
        is_read_only = not status.st_mode & stat.S_IWUSR
        if is_read_only:
            os.chmod(path, status.st_mode | stat.S_IWUSR)
        # Emptying a file first would make some file systems flush it on close.
        with open(path, "r+b") as file:
            file.write(content)
            file.truncate()
        if is_read_only:
            os.chmod(path, status.st_mode)
        os.utime(path, ns=(modified, modified))
        self._copy_watch.written()

    def close(self) -> None:
        self._copy_watch.close()
        self._other_watch.close()
