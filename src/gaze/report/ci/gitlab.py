"""GitLab's code-quality report, which a merge request compares with that of its target."""

from gaze.project.digests import digest
from gaze.report.json import render_json
from gaze.report.request import Request
from gaze.report.terminal import printable

_SEVERITIES = {"error": "critical", "warning": "major", "note": "info"}


def render(request: Request) -> str:
    prefix = request.path_prefix
    return render_json(
        [
            {
                "engine_name": "Gaze",
                "check_name": rule.id,
                "description": printable(" ".join(row.message)),
                "severity": _SEVERITIES[rule.level],
                # GitLab shows only one of the findings that share it.
                "fingerprint": digest(rule.id, prefix + row.file, row.id),
                "location": {"path": prefix + row.file, "lines": {"begin": row.line}},
            }
            for rule, row in request.sheet.findings
        ]
    )
