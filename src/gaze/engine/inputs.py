"""The present state of everything on which a run of a test can depend.

A need is one of:

    1234      the unit of code with this mark
    *         all of the project's code
    $NAME     an environment variable
    $*        the whole environment
    =path     the exact text of a file of code
    path      a file's content or a folder's names; of a file of code, what is in no function

A path is from the project root where it can be, so that another checkout has the same needs.
"""

import contextlib
import hashlib
import os
import re
import stat
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from gaze.engine.outline import REST, Body, Outline, code_lines, units_of
from gaze.engine.pool import WorkerPool
from gaze.engine.tree import require_unchanged
from gaze.model.code import Edit
from gaze.model.errors import GazeError
from gaze.model.outcome import Need
from gaze.project.digests import digest, file_digest

ALL_CODE, ALL_VARIABLES = "*", "$*"
UNSEEN = frozenset[Need]({ALL_CODE, ALL_VARIABLES})
"""The needs of a run that could not be followed, as in another process."""

# The shell changes the first four between any two commands, and Gaze replaces the others.
VOLATILE_VARIABLES = frozenset(
    {"_", "OLDPWD", "PWD", "SHLVL", "HOME", "TMPDIR", "TEMP", "TMP", "PYTEST_CURRENT_TEST"}
)
_OWN_PACKAGE = f"{Path(__file__).parents[1]}/"
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]*pyc$")
# These differ between two installs of the same thing.
_NOISE = re.compile(r"(^|/)(\.gaze|__pycache__)(/|$)|\.dist-info/RECORD$|^/etc/ld\.so\.cache$")
_LARGEST_REWRITTEN_BYTES = 1 << 20


class Syntax(NamedTuple):
    """What a language tells the engine about its files of code, tests included."""

    files: Collection[str]
    comments: re.Pattern[bytes]
    """See `code_lines`."""
    bodies: Callable[[str], Iterable[Body]]
    toolchain: tuple[str, ...] = ()
    """Folders, each ending in a slash, for which `Needs.settings` speaks."""


class Inputs:
    def __init__(self, pool: WorkerPool, syntax: Syntax, earlier: Mapping[str, Outline]) -> None:
        """Only the files that have changed since the `earlier` outlines are parsed."""
        self._pool = pool
        self._syntax = syntax
        self._earlier = earlier
        self._state = cache(self._state_of)
        self._lines = cache(self._read_lines)
        self._anchors = cache(self._find_anchors)

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        outlines = {}
        for file in self._syntax.files:
            if content := self._content(file):
                outline = self._earlier.get(file)
                if not outline or outline.content != content:
                    units = units_of(self._lines(file)[0], self._syntax.bodies(file))
                    outline = Outline(content, units)
                outlines[file] = outline
        return outlines

    def digest(self, needs: Iterable[Need]) -> str:
        return digest(sorted(map(self._state, needs)))

    def _state_of(self, need: Need) -> str:
        if isinstance(need, int):
            state: object = self._units.get(need)
        elif need == ALL_CODE:
            state = sorted(self._units.items()), self.digest(self.outlines)
        elif need == ALL_VARIABLES:
            state = sorted(item for item in os.environ.items() if item[0] not in VOLATILE_VARIABLES)
        elif need.startswith("$"):
            state = None if need[1:] in VOLATILE_VARIABLES else os.environ.get(need[1:])
        elif outline := self.outlines.get(need.removeprefix("./")):
            rest = outline.units.get(REST)
            state = rest and rest.digest
        else:
            state = self._content(need.removeprefix("="))
        root = str(self._pool.checkout)
        return digest(need, repr(state).replace(root, ""))

    @cached_property
    def _units(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for _, outline in sorted(self.outlines.items()):
            for mark, unit in outline.units.items():
                if mark != REST:
                    found.setdefault(mark, []).append(unit.digest)
        return found

    def _content(self, name: str) -> str | None:
        path = os.path.normpath(os.path.join(self._pool.project.root, name))
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                return digest(sorted(each for each in os.listdir(path) if not _NOISE.search(each)))
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size > _LARGEST_REWRITTEN_BYTES:
                return file_digest(path)
            with open(path, "rb") as file:
                # A virtual environment's files name the checkout.
                content = file.read().replace(os.fsencode(self._pool.checkout), b"")
        except (OSError, ValueError):
            return None
        if (entry := self._pool.contents.entries.get(name)) and not entry.link:
            require_unchanged(path, entry)
        return hashlib.sha256(content).hexdigest()[:32] + "x" * bool(status.st_mode & stat.S_IXUSR)

    def layout_digest(self) -> str:
        """Of the names of the project's files, any of which might be a new test."""
        return digest(sorted(self._pool.contents.entries))

    def opened(self, paths: Iterable[str]) -> set[str]:
        """The needs for what some process opened. Any test runner lists the project's folders."""
        return set(self._names(paths)) - self._folders

    def consulted(self, paths: Iterable[str]) -> set[str]:
        """The needs for what a test itself read, listed or looked for."""
        return {f"={name}" if name in self.outlines else name for name in self._names(paths)}

    @cached_property
    def _folders(self) -> set[str]:
        return {".", *self._pool.contents.folders()}

    def _names(self, paths: Iterable[str]) -> Iterator[str]:
        """Of absolute paths. Scratch files have none."""
        scratch, root = f"{self._pool.folder}/", f"{self._pool.checkout}/"
        skipped = (_OWN_PACKAGE, "/proc/", "/sys/", "/dev/", *self._syntax.toolchain)
        for given in paths:
            path = _BYTECODE.sub(r"\1.py", os.path.normpath(given))
            if path.startswith(scratch):
                _, _, within = path[len(scratch) :].partition("/")
                if not within.startswith("copy/"):
                    continue
                path = os.path.relpath(within, f"copy/{self._pool.place}")
            elif f"{path}/".startswith(skipped) or scratch.startswith(f"{path}/"):
                continue
            path = "." if f"{path}/" == root else path.removeprefix(root)
            if not _NOISE.search(path):
                yield f"./{path}" if path.startswith(("$", "*", "=")) else path

    def _read_lines(self, file: str) -> tuple[list[bytes], list[int]]:
        """The lines without comments, and the offset at which each starts."""
        try:
            content = (self._pool.project.root / file).read_bytes()
        except OSError as error:
            raise GazeError(f"{file} changed while Gaze was running; run it again") from error
        starts = [0, *accumulate(map(len, content.splitlines(keepends=True)))]
        return code_lines(content, self._syntax.comments), starts

    def _find_anchors(self, file: str) -> dict[int, tuple[int, int]]:
        units = self.outlines[file].units if file in self.outlines else {}
        return {
            line: (mark, number)
            for mark, unit in units.items()
            for number, line in enumerate(unit.lines)
        }

    def identify(self, edit: Edit) -> tuple[str, Need]:
        """An id that survives changes to other lines, and the need for the unit that it edits."""
        lines, starts = self._lines(edit.file)
        line = min(bisect_right(starts, edit.start), len(lines))
        mark, number = self._anchors(edit.file).get(line, (None, 0))
        if mark is None:
            return digest(edit), f"={edit.file}"
        before = self.outlines[edit.file].units[mark].lines[:number]
        repeats = sum(lines[other - 1] == lines[line - 1] for other in before)
        place = mark, lines[line - 1], repeats, edit.start - starts[line - 1], edit.end - edit.start
        return digest(edit.file, place, edit.text), edit.file if mark == REST else mark

    def anchored(self, place: str) -> str:
        """A `file:line`, in terms that hold while the unit at that line is unchanged."""
        file, _, line = place.rpartition(":")
        anchor = self._anchors(file).get(int(line)) if line.isdigit() else None
        return f"{file}:{anchor[0]}+{anchor[1]}" if anchor else place

    def located(self, anchored: str) -> str:
        file, _, anchor = anchored.rpartition(":")
        mark, _, number = anchor.partition("+")
        with contextlib.suppress(LookupError, ValueError):
            return f"{file}:{self.outlines[file].units[int(mark)].lines[int(number)]}"
        return anchored
