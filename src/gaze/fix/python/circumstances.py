"""What an assertion must not pin: the machine, the environment and the time."""

import os
import platform
import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaze.languages.python.worker import startup

_DAY = 86400
_LATER = 400 * _DAY + 5 * 3600 + 7 * 60 + 11
_ADDRESS = r"0x[0-9a-fA-F]{6,}|id=.\d{6,}|(?:localhost|127\.0\.0\.1):\d{5}"
# Each worker has its own of these, or needs them as they are.
_OURS = re.compile(r"HOME|PATH|PWD|TMPDIR|TEMP|TMP|PYTHON.*|_GAZE_.*")
_SHORTEST_VALUE = 4


def later() -> dict[str, str]:
    """Variables under which the tests run on another day, with other hashes."""
    return {"PYTHONHASHSEED": "1", startup.LATER: str(_LATER)}


def other_environments(texts: Iterable[bytes]) -> Iterator[dict[str, str]]:
    """Other values, and then none, for each variable that the project's code names."""
    quoted = {word for text in texts for word in re.findall(rb"""(?<=["'])\w+(?=["'])""", text)}
    names = [n for n in os.environ if os.fsencode(n) in quoted and not _OURS.fullmatch(n)]
    if names:
        yield {name: "1" + os.environ[name] for name in names}
        yield dict.fromkeys(names, "")


class Circumstances:
    def __init__(self, *folders: Path) -> None:
        machine = platform.node(), platform.python_version(), platform.machine(), platform.release()
        values = {*os.environ.values(), *machine, *map(str, folders), time.strftime("%Y")}
        self._values = [each.lower() for each in values if len(each) >= _SHORTEST_VALUE]

    def show_in(self, literal: str, known: str) -> bool:
        """`known` is the test's own text. What stands there is the test's choice."""
        numbers = (float(each) for each in re.findall(r"\b\d{10,19}\b", literal))
        times = (n / 1000**power for n in numbers for power in range(4))
        if re.search(_ADDRESS, literal) or any(abs(t - time.time()) < _LATER for t in times):
            return True
        text = literal.lower()
        if text in ("true", "false", "none"):
            return False
        return any(
            re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text)
            for value in self._values
            if value in text and (value not in known.lower() and value not in ("true", "false"))
        )
