"""Reads what `notes_runtime.go.txt` noted, and keeps what is the same anywhere and at any time."""

import getpass
import os
import re
import socket
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

_OF_A_MACHINE = re.compile(
    r"0x[0-9a-f]{6,}|(127\.0\.0\.1|localhost|\[::1?\]):\d{5}|\bgo1\.\d+|\b(amd64|arm64)\b"
    r"|\"(linux|darwin)\"|(?<![\w.])/(tmp|home|root|Users|private|var/folders)\b|\\x[0-9a-f]{2}"
    r"|^1[5-9]\d{8}(\d{3})*$"
)
_SHORTEST_TELLING = 4


class Seen(NamedTuple):
    kind: str
    type: str
    literal: str
    """As Go. For an error, `nil`, the name of a sentinel, or nothing."""


Views = Mapping[str, Seen]
"""By the Go expression that gives each."""


class Visit(NamedTuple):
    """One pass of a test through a spot."""

    spot: int
    row: str
    """What the variables of the loops hold."""
    text: str


def visits(notes: str) -> list[Visit]:
    """A crash may have cut the last line short."""
    lines = (line.split("\x1d") for line in notes.split("\n")[:-1])
    return [Visit(int(line[0]), line[1], line[2]) for line in lines if len(line) == 3]


@lru_cache(maxsize=4096)
def views(text: str) -> Views:
    fields = (view.split("\x1f") for view in text.split("\x1e") if view)
    return {view: Seen(*seen) for view, *seen in fields}


class Machine:
    """Tells text that may come from this machine, this day or this environment."""

    def __init__(self, read_variables: Collection[str], folders: Iterable[str]) -> None:
        values = [socket.gethostname(), str(date.today().year), *folders]
        with suppress(KeyError, OSError):
            values.append(getpass.getuser())
        read = [value for name in read_variables if (value := os.environ.get(name))]
        self._whole = {form for value in (*values, *read) for form in (value, f'"{value}"')}
        self._pieces = [each for each in (*values, *read) if len(each) >= _SHORTEST_TELLING]

    def may_give(self, literal: str, test: str) -> bool:
        """What the test itself spells out is its own."""
        if literal in self._whole or any(p in literal and p not in test for p in self._pieces):
            return True
        return any(found[0] not in test for found in _OF_A_MACHINE.finditer(literal))


def steady_views(clean: Iterable[Visit], others: Iterable[Visit]) -> dict[int, dict[str, Views]]:
    """By spot and row. A row that `others` lack has none."""
    texts: dict[tuple[int, str], set[str]] = defaultdict(set)
    for spot, row, text in others:
        texts[spot, row].add(text)
    found: dict[int, dict[str, Views]] = defaultdict(dict)
    for spot, row, text in clean:
        kept = found[spot].get(row, views(text)) if (spot, row) in texts else {}
        for other in map(views, {text, *texts.get((spot, row), ())}):
            kept = {view: seen for view, seen in kept.items() if other.get(view) == seen}
        found[spot][row] = kept
    return found
