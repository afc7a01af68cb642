"""What the viewer shows, whatever the kind of report, and how it is filtered."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct


class Field(NamedTuple):
    """A line of a row's details. One with neither label nor text is a blank line."""

    label: str = ""
    text: str | None = ""
    """None leaves the line out."""
    style: str = ""


class Row(Struct, frozen=True, kw_only=True):
    """Its strings are the user's own, and are made printable only when drawn."""

    status: str
    colour: str = ""
    tally: str = ""
    """How many of its sites have the status, if not all."""
    kind: str = ""
    function: str
    description: str = ""
    file: str
    line: int
    keywords: str = ""
    """What else the filter finds it by."""
    details: Callable[[], list[Field]]


class Listing:
    def __init__(self, heading: list[str], rows: list[Row], statuses: Sequence[str]) -> None:
        self.heading, self.rows = heading, rows
        names = "|".join(status.replace(" ", "[ _]") for status in statuses)
        self._status = re.compile(rf"(?<!\S)(?:{names})(?!\S)", re.IGNORECASE)
        self._texts = [
            f"{row.status} {row.kind} {row.function} {row.description} {row.file}:{row.line} "
            f"{row.keywords}".casefold()
            for row in rows
        ]

    def matching(self, query: str) -> list[Row]:
        """The rows that hold every word, and have one of the statuses that the query names."""
        found: Sequence[int] = range(len(self.rows))
        # As a mere word, "checked" would find the unchecked too.
        if wanted := {name.replace("_", " ").casefold() for name in self._status.findall(query)}:
            found = [index for index in found if self.rows[index].status.casefold() in wanted]
        for word in set(self._status.sub(" ", query).casefold().split()):
            found = [index for index in found if word in self._texts[index]]
        return [self.rows[index] for index in found]
