"""Reads the JSON of a baseline or of results, within the limits."""

import json
from collections.abc import Callable
from pathlib import Path

from gaze.project.limits import REPORT_BYTES, read_limited, require_shallow_json


class EmptyError(ValueError):
    pass


def read_json(path: Path, parse_constant: Callable[[str], object] = float) -> object:
    """Raises OSError or ValueError."""
    content = read_limited(path, REPORT_BYTES)
    if not content or content.isspace():
        raise EmptyError("it is empty")
    # PowerShell's > writes UTF-16.
    text = content.decode(json.detect_encoding(content), "surrogatepass")
    del content
    require_shallow_json(text.encode("ascii", "ignore"))
    return json.loads(text, parse_constant=parse_constant)
