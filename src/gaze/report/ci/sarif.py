"""SARIF 2.1.0, for code scanning and editors."""

from typing import Any
from urllib.parse import quote

from gaze import __version__
from gaze.model.errors import Diagnostic
from gaze.model.exit_status import ExitStatus
from gaze.model.report import GateStatus
from gaze.project.digests import digest
from gaze.report.json import render_json
from gaze.report.outcomes import Rule
from gaze.report.request import Request
from gaze.report.rows.sheet import Row
from gaze.report.terminal import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def render(request: Request) -> str:
    report, findings, prefix = request.sheet.report, request.sheet.findings, request.path_prefix
    rules = sorted({rule for rule, _ in findings})
    notifications = [_notification(note, prefix) for note in report.diagnostics]
    notifications += [
        {"level": "error", "message": _message(f"Gate {gate.status}: {gate.message}")}
        for gate in report.gates
        if gate.status is not GateStatus.PASSED
    ]
    driver = {"name": "Gaze", "version": __version__, "rules": [_rule(rule) for rule in rules]}
    invocation = {
        "executionSuccessful": report.exit_status is not ExitStatus.NOT_MEASURED,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [_result(row, rule, rules.index(rule), prefix) for rule, row in findings],
    }
    return render_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": f"{rule.title}. {rule.remedy}"},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": rule.level},
    }


def _result(row: Row, rule: Rule, rule_index: int, prefix: str) -> dict[str, Any]:
    return {
        "ruleId": rule.id,
        "ruleIndex": rule_index,
        "level": rule.level,
        "message": _message("\n".join(map(printable, row.message))),
        "locations": [_location(prefix + row.file, row.line)],
        "partialFingerprints": {"gaze/v1": digest(row.file, row.id)},
    }


def _notification(note: Diagnostic, prefix: str) -> dict[str, Any]:
    return {
        "level": "warning" if note.unmeasured else "note",
        "message": _message(f"{note.message} [{note.code}]"),
        "locations": [_location(prefix + note.file, note.line or 1)] if note.file else [],
    }


def _location(path: str, line: int) -> dict[str, Any]:
    uri = quote(path, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}


def _message(text: str) -> dict[str, str]:
    # Even in plain text, {0} is a placeholder and [a](b) a link, which SARIF cannot escape.
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}
