"""Versions of the project's files: as they are, instrumented, or with an edit.

A version is put on disk whole, so that a program which a test builds is of that version too.
"""

import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from gaze.engine.pool import WorkerPool
from gaze.engine.tree import Entry, Snapshot
from gaze.languages.go.blocks import CodeFile
from gaze.languages.go.running.instrumentation import (
    Change,
    Instrumentation,
    changed,
    probe_support,
)
from gaze.model.code import Edit
from gaze.model.errors import GazeError


class Build:
    """One version, and the test binaries that have been made of it."""

    def __init__(self, snapshot: Snapshot, folder: Path, tracing: Instrumentation | None) -> None:
        self.snapshot = snapshot
        self.tracing = tracing
        self.flags: Sequence[str] = ()
        self.binaries: dict[tuple[int, str], Path] = {}
        """By worker and by the package's folder."""
        self._folder = folder

    def discard(self) -> None:
        for folder in (self._folder, *(binary.parent for binary in self.binaries.values())):
            shutil.rmtree(folder, ignore_errors=True)


class Builds:
    def __init__(
        self,
        pool: WorkerPool,
        folder: Path,
        code: Callable[[str], CodeFile],
        modules: Mapping[str, bytes],
    ) -> None:
        """`modules` has the go.mod and go.work files that must differ in a copy."""
        workspace = pool.worker(0).workspace
        self.code = code
        self.files: Collection[str] = ()
        """Those to instrument."""
        self.is_seeded = True
        self.slowest = 0.0
        """The seconds that a test binary has taken to build."""
        self.need_own_paths = False
        """Some test minds the paths that are compiled in, so each worker builds for itself."""
        self.pass_elsewhere: set[str] = set()
        """Tests that were seen not to."""
        self._scratch = pool.folder
        self._folder = folder
        self._root = workspace.root.relative_to(workspace.folder).as_posix()
        self._traced: Build | None = None
        self._instrumenting = threading.Lock()
        self.plain = self.derived(Build(workspace.pristine, folder, None), modules)

    @property
    def traced(self) -> Build:
        with self._instrumenting:
            if not self._traced:
                files = {file: self.code(file) for file in self.files}
                tracing = Instrumentation(files, self._scratch)
                self._traced = self.derived(self.plain, tracing.files())
                self._traced.tracing = tracing
        return self._traced

    @property
    def draws_random_numbers(self) -> bool:
        return any(b'"math/rand' in self.code(file).source.raw for file in self.files)

    def can_write(self, file: str) -> bool:
        """Through a link, it would land outside the copy."""
        entry = self.plain.snapshot.entries.get(f"{self._root}/{file}")
        return entry is not None and stat.S_ISREG(entry.mode)

    def derived(self, base: Build, files: Mapping[str, bytes]) -> Build:
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        entries, kept = dict(base.snapshot.entries), dict[str, str]()
        for file, content in files.items():
            path, stored = f"{self._root}/{file}", folder / str(len(kept))
            stored.write_bytes(content)
            # No two versions of a file have one size and time, which is all that tells them apart.
            os.utime(stored, ns=(0, stored.stat().st_mtime_ns + int.from_bytes(os.urandom(2))))
            status = stored.stat()
            mode = (
                entries[path].mode if path in entries and not entries[path].link else status.st_mode
            )
            entries[path], kept[path] = Entry(mode, status.st_size, status.st_mtime_ns), str(stored)
        snapshot = Snapshot(entries, lambda path: kept.get(path) or base.snapshot.content(path))
        return Build(snapshot, folder, base.tracing)

    def edited(self, edit: Edit, is_traced: bool) -> Build:
        if not self.can_write(edit.file):
            raise GazeError(
                f"{edit.file} is not copied, or is reached through a link, so Gaze cannot edit it; "
                "leave it out with --exclude"
            )
        base, code = self.traced if is_traced else self.plain, self.code(edit.file)
        content = edit.apply(code.source.raw)
        if base.tracing and edit.file in self.files:
            kept = [c for c in base.tracing.entries(code) if not edit.start < c.start <= edit.end]
            content = base.tracing.finished(code, [*kept, Change(edit.start, edit.end, edit.text)])
        return self.derived(base, {edit.file: content, **probe_support(code, [edit])})

    def trapped(self, reached: Collection[int]) -> Build:
        """Every function of the product crashes, but for those with these marks."""
        files = {}
        for file in self.files:
            functions = self.code(file).functions if not file.endswith("_test.go") else []
            starts = [each.body.start_byte + 1 for each in functions if each.mark not in reached]
            # No test can recover from a panic in a goroutine of its own.
            traps = (Change(at, at, b'go panic("gaze"); select {};') for at in starts)
            files[file] = changed(self.code(file).source.raw, traps)
        return self.derived(self.plain, files)
