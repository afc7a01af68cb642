"""Reports kept in `.gaze/results`, and reports that the user saved."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec

from gaze.model.errors import GazeError
from gaze.model.mutation_report import MutationReport, Report
from gaze.model.report import CheckReport
from gaze.model.taxonomy import Label, Quadrant, Verdict
from gaze.project.json_files import read_json
from gaze.project.limits import TooLargeError
from gaze.project.line_prints import prints_of_unchanged
from gaze.project.state import state_folder, write_atomically

_FORMAT_VERSION = 2
_SCHEMA_VERSION = 1
_LATER_VERDICTS = (Verdict.PARTIAL, Verdict.SHALLOW)
_KINDS: dict[str, type[Report]] = {"check": CheckReport, "mutate": MutationReport}


class StoredResult(NamedTuple):
    path: Path
    report: Report
    sources: Mapping[str, str] | None
    """The digest of each source and test when it was measured. A saved report has none."""
    is_coarse: bool = False
    """A check from before effects had parts, when any caught break made one `checked`."""
    lines: Mapping[str, str] = MappingProxyType({})
    """Of a check: the `line_prints` of each file that has functions."""


def kind_of(report: Report) -> str:
    """The command that makes it."""
    return next(name for name, kind in _KINDS.items() if isinstance(report, kind))


def store_result(root: Path, report: Report, sources: Mapping[str, str] | None) -> None:
    """A part of a run has a name of its own, and so never replaces the last whole one."""
    name = kind_of(report)
    if shard := report.scope.shard:
        name += f"-shard-{shard.index}-of-{shard.count}"
    elif report.scope.narrowed_by:
        name += "-narrowed"
    if report.scope.static and not shard:
        name += "-static"
    files = {each.file for each in report.functions} if isinstance(report, CheckReport) else set()
    lines = prints_of_unchanged(root, {k: v for k, v in (sources or {}).items() if k in files})
    write_result(state_folder(root) / "results" / f"{name}.json", report, sources, lines)


def write_result(
    path: Path,
    report: Report,
    sources: Mapping[str, str] | None,
    lines: Mapping[str, str] | None = None,
) -> None:
    envelope = {
        "format_version": _FORMAT_VERSION,
        "kind": kind_of(report),
        "sources": sources,
        **({"lines": lines} if lines else {}),
        "report": msgspec.to_builtins(report),
    }
    # msgspec cannot encode a file name that is not UTF-8.
    write_atomically(path, json.dumps(envelope).encode())


def stored_files(root: Path, pattern: str = "*") -> list[Path]:
    """The latest first."""
    paths: Iterable[Path] = (root / ".gaze" / "results").glob(f"{pattern}.json")
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True)


def read_result(path: Path) -> StoredResult:
    try:
        return _decode(path, read_json(path))
    except TooLargeError as error:
        raise GazeError(
            f"cannot read {path}: {error.strerror}; measure the project in parts, by path"
        ) from error
    except OSError as error:
        raise GazeError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise GazeError(
            f"{path} is damaged, or is not a report of gaze check or gaze mutate ({error}); "
            "run the command again"
        ) from error


def _decode(path: Path, document: object) -> StoredResult:
    outer = msgspec.convert(document, dict[str, Any])
    report, sources = outer, None
    if "format_version" in outer:
        _require_version(path, outer["format_version"], _FORMAT_VERSION)
        report = msgspec.convert(outer.get("report"), dict[str, Any])
        sources = msgspec.convert(outer.get("sources"), dict[str, str] | None)
    _require_version(path, report.get("schema_version"), _SCHEMA_VERSION)
    kind = _KINDS["mutate" if "mutants" in report else "check"]
    decoded = msgspec.convert(report, kind)
    is_coarse = False
    if isinstance(decoded, CheckReport):
        counts = decoded.summary.verdict_counts
        if is_coarse := counts.keys().isdisjoint(_LATER_VERDICTS):
            counts.update(dict.fromkeys(_LATER_VERDICTS, 0))
    _require_sound(decoded)
    lines = msgspec.convert(outer.get("lines", {}), dict[str, str])
    return StoredResult(path, decoded, sources, is_coarse, lines)


def _require_sound(report: Report) -> None:
    """What the types do not say, and the formats rely on."""
    entries = report.functions if isinstance(report, CheckReport) else report.mutants
    for file in {each.file for each in entries} | {each.file or "" for each in report.diagnostics}:
        if b"\0" in file.encode(errors="surrogateescape"):
            raise ValueError(f"no file can be named {file[:60]!r}")
    if isinstance(report, CheckReport):
        summary = report.summary
        # Gaze 0.1 did not have these verdicts.
        for verdict in (Verdict.PARTIAL, Verdict.SHALLOW):
            summary.verdict_counts.setdefault(verdict, 0)
        sizes = len(summary.label_counts), len(summary.verdict_counts), len(summary.quadrant_counts)
        if sizes != (len(Label), len(Verdict), len(Quadrant)):
            raise ValueError("its summary lacks a count")


def _require_version(path: Path, found: object, known: int) -> None:
    if isinstance(found, int) and found > known:
        raise GazeError(
            f"{path} has format {found}, from a newer Gaze; this one reads format {known}. "
            "Upgrade Gaze, or run the command again"
        )
    if found not in range(1, known + 1):
        raise ValueError("it has no known version")
