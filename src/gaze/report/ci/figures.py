"""The headline of a report, and what it covers, as plain text."""

from click import unstyle

from gaze.model.mutation_report import MutationReport, Report
from gaze.model.taxonomy import Status
from gaze.report.text import words
from gaze.report.text.scope import scope_lines
from gaze.report.text.totals import contract_row


def headline(report: Report) -> str:
    if report.scope.nothing_changed:
        return "Nothing to measure"
    if not isinstance(report, MutationReport):
        name, figure, note = contract_row(report)
        return f"{name} {figure} ({note})"
    summary = report.summary
    score = words.MISSING if summary.score is None else f"{summary.score:.2f}%"
    counts = ((getattr(summary, status), status.replace("_", " ")) for status in Status)
    tally = ", ".join(f"{number} {name}" for number, name in counts if number)
    return f"Mutation score {score} ({tally or 'no mutants'})"


def scope_notes(report: Report) -> list[str]:
    return [unstyle(line) for line in scope_lines(report.scope)]
