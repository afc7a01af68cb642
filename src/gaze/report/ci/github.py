"""Workflow commands, which GitHub Actions shows on the lines of a pull request."""

from gaze.model.report import GateStatus
from gaze.report.ci.change import headlines, sections
from gaze.report.request import Request
from gaze.report.terminal import printable, printable_lines

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(request: Request) -> str:
    sheet, prefix = request.sheet, request.path_prefix
    lines = [_command("notice", [*headlines(sheet), *sheet.scope_notes], title="Gaze")]
    for gate in sheet.report.gates:
        if gate.status is not GateStatus.PASSED:
            message = printable_lines(gate.message)
            lines.append(_command("error", message, title=f"Gaze gate {gate.status}"))
    for note in sheet.report.diagnostics:
        if note.unmeasured:
            place = {"file": prefix + note.file, "line": note.line or 1} if note.file else {}
            message = printable_lines(note.message)
            lines.append(_command("warning", message, **place, title="Not measured"))
    for row in (row for section in sections(sheet) for row in section.rows):
        if rule := row.outcome.rule:
            place = {"file": prefix + row.file, "line": row.line, "title": rule.title}
            lines.append(_command(_COMMANDS[rule.level], row.message, **place))
    return "".join(lines)


def _command(name: str, lines: list[str], /, **properties: object) -> str:
    pairs = (f"{k}={printable(str(v)).translate(_PROPERTY)}" for k, v in properties.items())
    data = "\n".join(map(printable, lines)).translate(_DATA)
    return f"::{name} {','.join(pairs)}::{data}\n"
