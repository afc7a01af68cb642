"""A report as JSON."""

import json
import re
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from gaze.report.request import Request

_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]")


def render(request: "Request") -> str:
    return render_json(request.sheet.report)


def render_json(report: object) -> str:
    """Indented ASCII, which any stream can carry and no terminal takes for a command."""
    # msgspec cannot encode a file name that is not UTF-8, and `json` is slow when it indents.
    compact = json.dumps(msgspec.to_builtins(report), ensure_ascii=False, allow_nan=False)
    # GitHub's runner obeys ##[name] anywhere in a line.
    inert = _BEYOND_ASCII.sub(_escape, compact).replace("##[", "##\\u005b")
    return msgspec.json.format(inert, indent=2) + "\n"


def _escape(match: re.Match[str]) -> str:
    escaped = json.dumps(match[0])[1:-1]
    # Strict parsers refuse a lone surrogate, so it is spelled out as text.
    return "\\" + escaped if "\ud800" <= match[0] <= "\udfff" else escaped
