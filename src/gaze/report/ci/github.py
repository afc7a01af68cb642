"""Workflow commands, which GitHub Actions shows on the lines of a pull request."""

from gaze.model.mutation_report import Report
from gaze.model.report import GateStatus
from gaze.report.ci.figures import headline, scope_notes
from gaze.report.ci.findings import findings_of
from gaze.report.terminal import printable, printable_lines

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render_github(report: Report, prefix: str) -> str:
    """`prefix` leads from the top of the repository to the project."""
    lines = [_command("notice", "\n".join([headline(report), *scope_notes(report)]), title="Gaze")]
    for gate in report.gates:
        if gate.status is not GateStatus.PASSED:
            lines.append(_command("error", gate.message, title=f"Gaze gate {gate.status}"))
    for note in report.diagnostics:
        if note.unmeasured:
            place = {"file": prefix + note.file, "line": note.line or 1} if note.file else {}
            lines.append(_command("warning", note.message, **place, title="Not measured"))
    for each in findings_of(report):
        place = {"file": prefix + each.file, "line": each.line, "title": each.rule.title}
        lines.append(_command(_COMMANDS[each.rule.level], each.message, **place))
    return "".join(lines)


def _command(name: str, message: str, /, **properties: object) -> str:
    pairs = (f"{k}={printable(str(v)).translate(_PROPERTY)}" for k, v in properties.items())
    data = "\n".join(printable_lines(message)).translate(_DATA)
    return f"::{name} {','.join(pairs)}::{data}\n"
