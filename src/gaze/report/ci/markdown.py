"""A report in GitHub's Markdown, for a job's summary or a comment on a pull request."""

from collections.abc import Iterable
from textwrap import indent

from gaze.model.errors import Diagnostic
from gaze.model.report import GateResult, GateStatus
from gaze.report import words
from gaze.report.ci.change import change_in, headlines, sections
from gaze.report.ci.markup import code_block, code_span, escape_markdown, markdown_table
from gaze.report.outcomes import OUTCOMES
from gaze.report.request import Request
from gaze.report.rows.sheet import Row

_CHANGED_LINES_OF_EACH_SIGN = 6


def render(request: Request) -> str:
    sheet, limit = request.sheet, request.top or None
    lead, *totals = map(escape_markdown, headlines(sheet))
    blocks = [
        f"<!-- gaze {sheet.command} -->\n## Gaze {sheet.command}",
        f"**{lead}**",
        *totals,
        _bullets([*map(_gate, sheet.report.gates), *map(escape_markdown, sheet.scope_notes)]),
    ]
    change = change_in(sheet)
    if not (sheet.report.scope.nothing_changed or (change and change.since)):
        others = [figure for figure in sheet.figures if figure is not sheet.score]
        blocks.append(markdown_table([f.name for f in others], [[f.value for f in others]]))
    for title, rows in sections(sheet):
        blocks += _section(title, len(rows), limit, map(_entry, rows[:limit]))
    notes = [note for note in sheet.report.diagnostics if note.unmeasured]
    blocks += _section("Not measured", len(notes), limit, map(_note, notes[:limit]))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _gate(gate: GateResult) -> str:
    stress = "" if gate.status is GateStatus.PASSED else "**"
    return f"{stress}{OUTCOMES[gate.status].name}:{stress} {escape_markdown(gate.message)}"


def _entry(row: Row) -> str:
    lines = [f"{code_span(row.place)} **{row.outcome.name}**: {escape_markdown(row.sentence)}"]
    if changed := row.changed_lines(_CHANGED_LINES_OF_EACH_SIGN):
        lines.append(code_block("\n".join(map("".join, changed)), "diff"))
    lines += (f"- {escape_markdown(remark)}" for remark in row.remarks)
    return indent("\n".join(lines), "  ").lstrip()


def _note(note: Diagnostic) -> str:
    return (f"{code_span(note.file)} " if note.file else "") + escape_markdown(note.message)


def _section(title: str, total: int, limit: int | None, items: Iterable[str]) -> list[str]:
    return [f"### {title} ({words.extent(total, limit)})", _bullets(items)] if total else []


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
