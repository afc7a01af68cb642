"""JUnit XML: a test case for each gate, and for each mutant or contractual effect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gaze.model.mutation_report import MutationReport, Report
from gaze.model.report import CheckReport, GateStatus
from gaze.model.taxonomy import Label, Status, Verdict
from gaze.project.results import kind_of
from gaze.report.ci.findings import Finding, gap_finding, mutant_finding
from gaze.report.terminal import printable, printable_lines
from gaze.score.gaps import Gap

_GATE_OUTCOMES = {GateStatus.FAILED: "failure", GateStatus.UNMEASURED: "error"}


class _Case(NamedTuple):
    suite: str
    name: str
    outcome: str | None = None
    """The element that says why it did not pass."""
    kind: str = ""
    message: str = ""


def render_junit(report: Report) -> str:
    cases = list(_gates(report))
    cases += _mutants(report) if isinstance(report, MutationReport) else _effects(report)
    suites = defaultdict(list)
    for case in cases:
        suites[printable(case.suite)].append(case)
    root = Element("testsuites", {"name": f"gaze {kind_of(report)}", **_counts(cases)})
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


def _mutants(report: MutationReport) -> Iterator[_Case]:
    for mutant in report.mutants:
        name = f"{mutant.function} {mutant.description} ({mutant.id})"
        if mutant.status is Status.KILLED:
            yield _Case(mutant.file, name)
        else:
            yield _missed(name, mutant_finding(mutant), judged=mutant.status is not Status.ERROR)


def _effects(report: CheckReport) -> Iterator[_Case]:
    for function in report.functions:
        for effect in function.effects:
            if effect.label is not Label.CONTRACTUAL:
                continue
            name = f"{function.name} {effect.description} ({effect.id})"
            sites = tuple(site for site in effect.sites if site.verdict is effect.verdict)
            if effect.verdict is Verdict.CHECKED:
                yield _Case(function.file, name)
            elif sites:
                finding = gap_finding(Gap(function, effect, sites))
                yield _missed(name, finding, judged=effect.verdict not in (None, Verdict.UNKNOWN))


def _missed(name: str, finding: Finding, *, judged: bool) -> _Case:
    message = f"{printable(finding.file)}:{finding.line}: {finding.message}"
    return _Case(finding.file, name, "failure" if judged else "skipped", finding.rule.id, message)
