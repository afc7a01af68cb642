"""Stryker's mutation report. In the report of a check, each site of an effect is a mutant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from gaze import __version__
from gaze.model.mutation_report import MutantReport, MutationReport, Report
from gaze.model.report import FunctionReport
from gaze.model.taxonomy import Label, Status, Verdict
from gaze.pipeline.measured_sources import Hunk
from gaze.report.ci.findings import explanation
from gaze.report.json import render_json

_Object = dict[str, Any]

_THRESHOLDS = {"high": 80, "low": 60}  # They only colour the score.
_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^]+|.", re.DOTALL)
_STATUSES = {
    Status.KILLED: "Killed",
    Status.SURVIVED: "Survived",
    Status.NOT_COVERED: "NoCoverage",
    Status.TIMEOUT: "Timeout",
    Status.ERROR: "RuntimeError",
}
_VERDICTS = {
    Verdict.CHECKED: "Killed",
    Verdict.CRASH_ONLY: "Survived",
    Verdict.UNCHECKED: "Survived",
    Verdict.NOT_RUN: "NoCoverage",
    Verdict.UNKNOWN: "Pending",
    None: "Pending",
}


def render_stryker(report: Report, sources: Mapping[str, str]) -> str:
    """A file without its source keeps its mutants, on as much of its text as the report holds."""
    files = {}
    if isinstance(report, MutationReport):
        mutants = defaultdict(list)
        for mutant in report.mutants:
            mutants[mutant.file].append(mutant)
        for file, found in mutants.items():
            lines = sources[file].split("\n") if file in sources else _quoted_lines(found)
            files[file] = _file(found[0].language, lines, (_mutant(m, lines) for m in found))
    else:
        functions = defaultdict(list)
        for function in report.functions:
            functions[function.file].append(function)
        for file, held in functions.items():
            lines = sources.get(file, "").split("\n")
            files[file] = _file(held[0].language, lines, _probes(held, lines))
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


def _quoted_lines(mutants: Iterable[MutantReport]) -> list[str]:
    known: dict[int, str] = {}
    for hunk in (Hunk.of(mutant.diff) for mutant in mutants):
        known.update(enumerate(hunk.before, hunk.first_line))
    return [known.get(number, "") for number in range(1, max(known, default=1) + 1)]


def _mutant(mutant: MutantReport, lines: Sequence[str]) -> _Object:
    status = _STATUSES[mutant.status]
    if mutant.status is Status.ERROR and "compile" in (mutant.reason or ""):
        status = "CompileError"
    return {
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "description": mutant.description,
        "status": status,
        **_change(mutant, lines),
        **({"statusReason": mutant.reason} if mutant.reason else {}),
        **({"killedBy": [mutant.killed_by]} if mutant.killed_by else {}),
    }


def _change(mutant: MutantReport, lines: Sequence[str]) -> _Object:
    """The fewest whole tokens that differ. A report holds lines, where Stryker wants columns."""
    first, before, after = Hunk.of(mutant.diff)
    if not before or before != list(lines[first - 1 : first - 1 + len(before)]):
        return {"location": _whole_line(mutant.line, lines)}  # The file is not UTF-8.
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


def _probes(functions: Iterable[FunctionReport], lines: Sequence[str]) -> Iterator[_Object]:
    for function in functions:
        for effect in function.effects:
            is_promise = effect.label is Label.CONTRACTUAL
            for number, site in enumerate(effect.sites):
                yield {
                    "id": f"{effect.id}-{number}",
                    "mutatorName": effect.type,
                    "description": f"{function.name} {effect.description}",
                    "status": _VERDICTS[site.verdict] if is_promise else "Ignored",
                    "statusReason": explanation(site) if is_promise else f"it is {effect.label}",
                    "location": _whole_line(site.line, lines),
                    "killedBy": site.checked_by,
                    "coveredBy": site.reached_by,
                }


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
