"""Reads the JSON of a baseline or of results, within the limits."""

import json
from collections.abc import Callable
from pathlib import Path

from gaze.project.limits import DATA_DEPTH, REPORT_BYTES, TooDeepError, read_limited


class EmptyError(ValueError):
    pass


def read_json(path: Path, parse_constant: Callable[[str], object] = float) -> object:
    """Raises OSError or ValueError."""
    content = read_limited(path, REPORT_BYTES)
    if not content or content.isspace():
        raise EmptyError("it is empty")
    try:
        return json.loads(content, parse_constant=parse_constant)
    except RecursionError:
        raise TooDeepError(DATA_DEPTH) from None
