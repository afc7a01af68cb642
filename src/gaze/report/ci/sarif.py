"""SARIF 2.1.0, for code scanning and editors."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import quote

from gaze import __version__
from gaze.model.errors import Diagnostic
from gaze.model.exit_status import ExitStatus
from gaze.model.report import GateStatus
from gaze.project.digests import digest
from gaze.report.ci.line_hashes import line_hashes
from gaze.report.json import render_json
from gaze.report.outcomes import Rule
from gaze.report.request import Request
from gaze.report.rows.sheet import Row
from gaze.report.terminal import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# GitHub keeps 5,000 results, and refuses a file with over 25,000 or of over 10 MB compressed.
_MOST_RESULTS, _LONGEST_MESSAGE = 5000, 1500


def render(request: Request) -> str:
    report, findings, prefix = request.sheet.report, request.sheet.findings, request.path_prefix
    notes = list(report.diagnostics)
    if len(findings) > _MOST_RESULTS:
        message = f"SARIF holds the first {_MOST_RESULTS} of {len(findings)} findings"
        notes.append(Diagnostic("findings-left-out", f"{message}, as GitHub keeps no more"))
        request.notes.append(notes[-1])
        findings = findings[:_MOST_RESULTS]
    rules = sorted({rule for rule, _ in findings})
    notifications = [_notification(note, prefix) for note in notes[:_MOST_RESULTS]]
    notifications += [
        {"level": "error", "message": _message(f"Gate {gate.status}: {gate.message}")}
        for gate in report.gates
        if gate.status is not GateStatus.PASSED
    ]
    fingerprints = _fingerprints(findings, request.sources)
    driver = {"name": "Gaze", "version": __version__, "rules": [_rule(rule) for rule in rules]}
    invocation = {
        "executionSuccessful": report.exit_status is not ExitStatus.NOT_MEASURED,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [
            _result(row, rule, rules.index(rule), prefix, fingerprints[rule.id, row.file, row.id])
            for rule, row in findings
        ],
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


def _fingerprints(
    findings: Sequence[tuple[Rule, Row]], sources: Mapping[str, str]
) -> dict[tuple[str, str, str], str]:
    """GitHub would make one alert of a rule's findings that share a line's hash."""
    hashes = cache(lambda file: dict(enumerate(line_hashes(sources.get(file, "")), 1)))
    found, taken = {}, set()
    for rule, row in sorted(findings, key=lambda finding: finding[1].id):
        place, own = (rule.id, row.file, row.line), f"{digest(row.file, row.id)[:16]}:1"
        is_first = row.file in sources and place not in taken
        found[rule.id, row.file, row.id] = hashes(row.file).get(row.line, own) if is_first else own
        taken.add(place)
    return found


def _result(row: Row, rule: Rule, rule_index: int, prefix: str, line_hash: str) -> dict[str, Any]:
    return {
        "ruleId": rule.id,
        "ruleIndex": rule_index,
        "level": rule.level,
        "message": _message("\n".join(map(printable, row.message))[:_LONGEST_MESSAGE]),
        "locations": [_location(prefix + row.file, row.line)],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash,
            "gaze/v1": digest(row.file, row.id),
        },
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
