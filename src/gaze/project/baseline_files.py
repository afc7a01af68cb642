"""Reads the baselines of this tool, of Gaze for Go and of gaze-py, and writes our own."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec import Struct

from gaze.model.baseline import Baseline, Contract, Entry, Percent, Score
from gaze.model.errors import GazeError
from gaze.model.report import CheckReport, CoverageReason
from gaze.model.taxonomy import Evidence
from gaze.project.json_files import EmptyError, read_json
from gaze.project.state import write_atomically

_VERSION = 2
_STDOUT = 1
_REMEDY = "Restore it from git, or write it anew with --update-baseline."
# How every tool's baseline begins, even one that was cut short or has a merge's conflict markers.
_OPENING = re.compile(
    r'(<{7}.*\n)?\s*\{\s*(<{7}.*\s*)?("baseline_v|"scores":\s*\[\s*($|\]|\{\s*"(package|file)")'
    r'|"schema_version": \d+,\s*"(evidence|functions)"|"results":\s*\[\s*\{\s*"target")'
)
_OPENING_BYTES = 4096


class _Row(Struct):
    """Of `gaze crap --format=json`, ours or that of Gaze for Go."""

    file: str
    function: str
    crap: Score | None
    digest: str = ""
    complexity: int | None = None
    line_coverage: float | None = None
    contract_coverage: float | None = None
    contract_coverage_reason: str | None = None
    gaze_crap: Score | None = None
    checked_effects: tuple[str, ...] = ()
    effect_coverage: dict[str, Percent] | None = None


class _Target(Struct):
    package: str
    function: str
    receiver: str | None = None


class _GazePyRow(Struct):
    target: _Target
    crap: Score | None
    line_coverage: float | None = None
    baseline_entry: Entry | None = None
    """Only our own `gazepy` writes it."""


def is_being_written(path: Path) -> bool:
    """Whether the shell has just emptied it to take our output."""
    try:
        found = path.stat()
        return path.is_file() and not found.st_size and os.path.samestat(found, os.fstat(_STDOUT))
    except OSError:
        return False


def read_baseline(path: Path) -> Baseline | CheckReport:
    try:
        return _decoded(path, msgspec.convert(read_json(path, _refuse_constant), dict[str, Any]))
    except OSError as error:
        raise GazeError(f"Cannot read the baseline {path}: {error.strerror}. {_REMEDY}") from error
    except EmptyError as error:
        raise GazeError(f"The baseline {path} is empty. {_REMEDY}") from error
    except ValueError as error:
        raise GazeError(f"{path} is damaged, or is not a baseline ({error}). {_REMEDY}") from error


def require_replaceable(path: Path) -> None:
    """A baseline may be replaced, even a damaged or empty one. Any other file is the user's."""
    if not path.exists() or (path.is_file() and _is_baseline(path)):
        return
    raise GazeError(
        f"{path} exists and is not a baseline, so it was left as it is. Give --baseline another "
        "file; the code to measure is named without a flag."
    )


def _is_baseline(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
    except OSError:
        return False
    text = opening.decode(json.detect_encoding(opening), "replace")
    if path.parts[-2:] == (".gaze", "baseline.json") or _OPENING.match(text):
        return True
    if not text.strip():
        return path.suffix not in (".py", ".go")  # An empty `__init__.py` is code.
    try:
        found = read_baseline(path)
    except GazeError:
        return False
    return isinstance(found, CheckReport) or bool(found.entries)


def write_baseline(path: Path, entries: Iterable[Entry]) -> None:
    """A line each, in order of name and without line numbers: moving code changes nothing."""
    ordered = sorted(entries, key=lambda entry: (entry.file, entry.function))
    lines = ",\n".join(json.dumps(_plain(msgspec.to_builtins(entry))) for entry in ordered)
    document = f'{{"baseline_version": {_VERSION}, "scores": [\n{lines}\n]}}\n'
    write_atomically(path.resolve(), document.encode())


def _plain(value: object) -> object:
    """100, not 100.0."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a score")


def _decoded(path: Path, document: dict[str, Any]) -> Baseline | CheckReport:
    version = msgspec.convert(
        document.get("baseline_version", document.get("schema_version", _VERSION)), int
    )
    if version > _VERSION:
        raise GazeError(
            f"The baseline {path} has format {version}, from a newer Gaze; this one reads "
            f"format {_VERSION}. Upgrade Gaze."
        )
    if "baseline_version" in document:
        return Baseline(msgspec.convert(document.get("scores"), tuple[Entry, ...]))
    if "functions" in document:
        return msgspec.convert(document, CheckReport)
    if "scores" in document:
        evidence = msgspec.convert(document.get("evidence"), Evidence | None)
        rows = msgspec.convert(_rows(document, "scores"), list[_Row])
        entries = tuple(_entry(row, evidence) for row in rows)
        return Baseline(entries, None if evidence else "Gaze for Go")
    if "results" in document:
        results = msgspec.convert(_rows(document, "results"), list[_GazePyRow])
        own = tuple(row.baseline_entry for row in results if row.baseline_entry)
        if len(own) == len(results):
            return Baseline(own)
        functions = (row for row in results if row.target.function != "<module>")
        return Baseline(tuple(map(_gaze_py_entry, functions)), "gaze-py")
    raise ValueError("it lists no scores")


def _rows(document: dict[str, Any], key: str) -> list[Any]:
    """The output of a comparison lists its new functions apart."""
    parts = document[key] or [], document.get("new_functions") or []
    return [row for part in parts for row in msgspec.convert(part, list[Any])]


def _entry(row: _Row, evidence: Evidence | None) -> Entry:
    contract = None
    if row.contract_coverage_reason != CoverageReason.NOT_MEASURED:
        contract = Contract(row.gaze_crap, row.effect_coverage)
        if contract.is_coarse:
            contract = Contract(row.gaze_crap, None, row.contract_coverage, row.checked_effects)
    return Entry(
        file=row.file,
        function=row.function,
        digest=row.digest,
        complexity=row.complexity,
        line_coverage=row.line_coverage,
        crap=row.crap,
        inferred=contract if evidence is Evidence.INFERRED else None,
        proved=contract if evidence is Evidence.PROVED else None,
    )


def _gaze_py_entry(row: _GazePyRow) -> Entry:
    target = row.target
    return Entry(
        file=target.package,
        function=f"{target.receiver}.{target.function}" if target.receiver else target.function,
        line_coverage=None if row.line_coverage is None else round(100 * row.line_coverage, 2),
        crap=row.crap,
    )
