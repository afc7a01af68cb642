"""Stryker's mutation report. In the report of a check, each site of an effect is a mutant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from gaze import __version__
from gaze.measure.measured_sources import Hunk
from gaze.model.taxonomy import Status
from gaze.report.json import render_json
from gaze.report.request import Request
from gaze.report.rows.sheet import Row, by_file

_Object = dict[str, Any]

_THRESHOLDS = {"high": 80, "low": 60}  # They only colour the score.
_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^]+|.", re.DOTALL)
_STATUS_OF_TONE = {"good": "Killed", "cold": "NoCoverage", "info": "Pending", "plain": "Pending"}


def render(request: Request) -> str:
    """A file without its source keeps its mutants, on as much of its text as the report holds."""
    files = {}
    for file, functions in by_file(request.sheet.functions).items():
        rows = sorted((row for each in functions for row in each.rows), key=lambda row: row.line)
        source = request.sources.get(file)
        lines = _quoted_lines(rows) if source is None else source.split("\n")
        mutants = (_mutant(row, site, lines) for row in rows for site in row.sites or [row])
        files[file] = _file(functions[0].language, lines, mutants)
    return render_json(
        {
            "schemaVersion": "2",
            "framework": {"name": "Gaze", "version": __version__},
            "thresholds": _THRESHOLDS,
            "files": files,
            "testFiles": _test_files(m for file in files.values() for m in file["mutants"]),
        }
    )


def _file(language: str, lines: Sequence[str], mutants: Iterable[_Object]) -> _Object:
    listed = list(mutants)
    last = max((mutant["location"]["end"]["line"] for mutant in listed), default=0)
    source = "\n".join(lines) + "\n" * (last - len(lines))
    return {"language": language, "source": source, "mutants": listed}


def _quoted_lines(rows: Iterable[Row]) -> list[str]:
    known: dict[int, str] = {}
    for hunk in (Hunk.of(row.diff) for row in rows):
        known.update(enumerate(hunk.before, hunk.first_line))
    return [known.get(number, "") for number in range(1, max(known, default=1) + 1)]


def _mutant(row: Row, site: Row, lines: Sequence[str]) -> _Object:
    optional = {
        "statusReason": site.explanation if row.is_scored else f"it is {row.label}",
        "killedBy": site.caught_by,
        "coveredBy": site.reached_by,
    }
    return {
        "id": site.id,
        "mutatorName": row.kind,
        "description": row.description if row.diff else f"{row.function} {row.description}",
        "status": _status(site) if row.is_scored else "Ignored",
        **_change(site, lines),
        **{key: value for key, value in optional.items() if value or site is not row},
    }


def _status(row: Row) -> str:
    if row.outcome.key == Status.ERROR:
        return "CompileError" if "compile" in row.explanation else "RuntimeError"
    if row.outcome.key == Status.TIMEOUT:
        return "Timeout"
    return _STATUS_OF_TONE.get(row.outcome.tone, "Survived")


def _change(mutant: Row, lines: Sequence[str]) -> _Object:
    """The fewest whole tokens that differ. A report holds lines, where Stryker wants columns."""
    first, before, after = Hunk.of(mutant.diff)
    if not before or before != list(lines[first - 1 : first - 1 + len(before)]):
        return {"location": _whole_line(mutant.line, lines)}  # No diff, or not UTF-8.
    old, new = _TOKEN.findall("\n".join(before)), _TOKEN.findall("\n".join(after))
    head = min(_shared(old, new), len(old) - 1)
    # One old token at least is kept in the span, or there would be nothing to underline.
    tail = _shared(old[head + 1 :][::-1], new[head:][::-1])
    start, end = ("".join(old[:count]) for count in (head, len(old) - tail))
    return {
        "location": {"start": _after(start, first), "end": _after(end, first)},
        "replacement": "".join(new[head : len(new) - tail]),
    }


def _shared(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _whole_line(number: int, lines: Sequence[str]) -> _Object:
    text = "".join(lines[number - 1 : number])
    margin = text.removesuffix(text.lstrip())
    return {"start": _after(margin, number), "end": _after(text, number)}


def _after(text: str, first_line: int) -> dict[str, int]:
    """Columns count from 1 in UTF-16 units, as the JavaScript that reads them does."""
    last = text.rpartition("\n")[2].encode("utf-16-le", "surrogatepass")
    return {"line": first_line + text.count("\n"), "column": len(last) // 2 + 1}


def _test_files(mutants: Iterable[_Object]) -> _Object:
    tests = {test for m in mutants for key in ("killedBy", "coveredBy") for test in m.get(key, ())}
    files: defaultdict[str, _Object] = defaultdict(lambda: {"tests": []})
    for test in sorted(tests):
        file, _, name = test.partition("::")
        files[file]["tests"].append({"id": test, "name": name or test})
    return dict(files)
