"""JUnit XML: a test case for each gate, each gap, and each other scored row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gaze.model.mutation_report import Report
from gaze.model.report import GateStatus
from gaze.report.request import Request
from gaze.report.rows.sheet import Row
from gaze.report.terminal import printable, printable_lines

_GATE_OUTCOMES = {GateStatus.FAILED: "failure", GateStatus.UNMEASURED: "error"}
_ROW_OUTCOMES = {"good": None, "info": "skipped", "plain": "skipped"}


class _Case(NamedTuple):
    suite: str
    name: str
    outcome: str | None = None
    """The element that says why it did not pass."""
    kind: str = ""
    message: str = ""


def render(request: Request) -> str:
    sheet = request.sheet
    rows = [*sheet.gaps, *(row for row in sheet.rows if row.is_scored and not row.is_gap)]
    rows.sort(key=lambda row: (row.file, row.line, row.id))
    cases = [*_gates(sheet.report), *map(_case, rows)]
    suites = defaultdict(list)
    for case in cases:
        suites[printable(case.suite)].append(case)
    root = Element("testsuites", {"name": f"gaze {sheet.command}", **_counts(cases)})
    for name, members in suites.items():
        skipped = str(sum(case.outcome == "skipped" for case in members))
        suite = SubElement(root, "testsuite", _counts(members), name=name, skipped=skipped)
        for case in members:
            element = SubElement(suite, "testcase", classname=name, name=printable(case.name))
            if case.outcome:
                # XML has no way to write most control characters.
                lines = printable_lines(case.message)
                kind = printable(case.kind)
                outcome = SubElement(element, case.outcome, type=kind, message=lines[0])
                outcome.text = "\n".join(lines)
    indent(root)
    document = tostring(root, encoding="us-ascii", xml_declaration=False).decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _counts(cases: Sequence[_Case]) -> dict[str, str]:
    return {
        "tests": str(len(cases)),
        "failures": str(sum(case.outcome == "failure" for case in cases)),
        "errors": str(sum(case.outcome == "error" for case in cases)),
    }


def _gates(report: Report) -> Iterator[_Case]:
    for gate in report.gates:
        yield _Case("gates", gate.name, _GATE_OUTCOMES.get(gate.status), gate.status, gate.message)
    for note in report.diagnostics:
        if note.unmeasured:
            yield _Case(note.file or "gates", note.code, "error", note.code, note.message)


def _case(row: Row) -> _Case:
    rule, message = row.outcome.rule, "\n".join(map(printable, row.message))
    return _Case(
        row.file,
        f"{row.function} {row.description} ({row.id})",
        _ROW_OUTCOMES.get(row.outcome.tone, "failure"),
        rule.id if rule else row.outcome.key,
        f"{printable(row.place)}: {message}",
    )
