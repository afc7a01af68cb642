"""The latest verdicts of each function of a project, from what is stored. It runs nothing."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gaze.lsp.following import MeasuredText
from gaze.model.errors import GazeError
from gaze.model.report import CheckReport, FunctionReport
from gaze.project.digests import file_digest
from gaze.project.discovery import repository_top, root_of
from gaze.project.line_prints import LinePrint, decode_prints, lines_of, print_of, saved_source
from gaze.project.results import StoredResult, read_result

_NAMES = ("check", "check-narrowed", "check-static", "check-narrowed-static")
_DEFINITION = re.compile(rb"\b(def|func)\b")


class Measured(NamedTuple):
    """Some functions of one file, from one run."""

    functions: list[FunctionReport]
    text: MeasuredText


class _Run:
    def __init__(self, stored: StoredResult, report: CheckReport) -> None:
        self.stored, self.scope = stored, report.scope
        self.texts: dict[str, MeasuredText] = {}


def project_around(path: Path, workspace: Path | None) -> Path:
    """In a repository of several modules, the nearest folder in which Gaze has run."""
    own = root_of(path, workspace or path.parent)
    top = repository_top(own)
    folders = (each for each in (own, *own.parents) if each.is_relative_to(top))
    return next((each for each in folders if os.path.isdir(each / ".gaze/results")), own)  # noqa: PTH112 (Path's can raise)


class Results:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._files: dict[str, dict[str, tuple[FunctionReport, _Run]]] = {}
        self._is_proved = False
        self.problems: list[str] = []

    @property
    def files(self) -> set[str]:
        return set(self._files)

    def refresh(self) -> bool:
        """Take in what was stored since the last call. Whether there was any."""
        stamps = dict(self._stored())
        new = sorted((stamp, path) for path, stamp in stamps.items() - self._stamps.items())
        if not stamps and self._stamps:
            self._files, self._is_proved, self._stamps = {}, False, {}
            return True
        self._stamps, self.problems = stamps, []
        for _, path in new:
            try:
                stored = read_result(path)
            except GazeError as error:
                self.problems.append(str(error))
            else:
                if isinstance(stored.report, CheckReport):
                    self._take(stored.report, _Run(stored, stored.report))
        return bool(new)

    def of(self, file: str) -> list[Measured]:
        by_run: dict[_Run, list[FunctionReport]] = {}
        for function, run in self._files.get(file, {}).values():
            by_run.setdefault(run, []).append(function)
        for run, functions in by_run.items():
            if file not in run.texts:
                run.texts[file] = self._measured_text(file, functions, run.stored)
        return [Measured(functions, run.texts[file]) for run, functions in by_run.items()]

    def changed_since(self, function: FunctionReport) -> list[str]:
        """The other sources and tests that were edited or removed after it was measured."""
        _, run = self._files[function.file][function.name]
        return [
            file
            for file, then in (run.stored.sources or {}).items()
            if file != function.file and self._digest(file) != then
        ]

    def _digest(self, file: str) -> str | None:
        path = str(self._root / file)
        return file_digest(path) if os.path.isfile(path) else None  # noqa: PTH113 (Path's can raise)

    def _stored(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        for name in _NAMES:
            path = self._root / ".gaze" / "results" / f"{name}.json"
            with suppress(OSError):
                if path.is_file():
                    status = path.stat()
                    yield path, (status.st_mtime_ns, status.st_ino)

    def _take(self, report: CheckReport, run: _Run) -> None:
        narrowed_by, is_proved = run.scope.narrowed_by, not run.scope.static
        # A run of only some tests has gaps that the suite has not, and a guess replaces no proof.
        if any(each.startswith("-- ") for each in narrowed_by) or self._is_proved > is_proved:
            return
        if not narrowed_by or is_proved > self._is_proved:
            self._files = {}
        self._is_proved = is_proved
        if not any(each.startswith("-") for each in narrowed_by):
            for file in {*narrowed_by, *(function.file for function in report.functions)}:
                self._files.pop(file, None)
        for function in report.functions:
            self._files.setdefault(function.file, {})[function.name] = function, run

    def _measured_text(
        self, file: str, functions: Sequence[FunctionReport], stored: StoredResult
    ) -> MeasuredText:
        raw, text = saved_source(self._root / file)
        lines = lines_of(text)
        if file in stored.lines:
            prints = decode_prints(stored.lines[file])
        elif (stored.sources or {}).get(file, "") == self._digest(file):
            prints = list(map(print_of, lines))
        else:
            prints = _prints_by_digest(functions, raw, lines)
        measured = MeasuredText(prints)
        measured.learn(lines)
        return measured


def _prints_by_digest(
    functions: Sequence[FunctionReport], raw: bytes, lines: Sequence[str]
) -> list[LinePrint]:
    """Without stored fingerprints, a function can still be known by its unchanged body."""
    from gaze.measure.measured_sources import has_body

    raw_lines = raw.splitlines(keepends=True)
    unclaimed = [index for index, line in enumerate(raw_lines) if _DEFINITION.search(line)]
    found: dict[int, LinePrint] = {}
    for function in functions:
        length = function.end_line - function.line + 1
        name = function.name.partition("#")[0].split(".")
        for start in unclaimed if 0 < function.line <= function.end_line < 10**6 else ():
            is_named = not set(name).isdisjoint(re.findall(r"\w+", lines[start]))
            if is_named and has_body(raw_lines[start : start + length], function.digest):
                body = map(print_of, lines[start : start + length])
                found |= enumerate(body, function.line - 1)
                unclaimed.remove(start)
                break
    return [found.get(index, LinePrint(0, -1)) for index in range(max(found, default=0) + 1)]
