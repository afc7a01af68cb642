"""What the page shows, in terms that suit both kinds of report."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from gaze.report.terminal import printable

Kind = Literal["link", "text", "quoting", "badge", "rank", "count", "percent", "score", "change"]
Cell = str | float | None


class Weight(IntEnum):
    ASIDE = 0
    """Not known to be a promise, so its verdict is shown quietly."""
    ORDINARY = 1
    MISSED = 2
    """Worth a test. The reader can step from one of these to the next."""


class Tile(NamedTuple):
    """A headline figure."""

    title: str
    figure: str
    note: str
    percent: float | None = None


class Column(NamedTuple):
    title: str
    kind: Kind
    limit: float | None = None
    """A score at or above it is marked."""


class Row(NamedTuple):
    file: str
    line: int | None
    """Where its link leads: 0 for the file as a whole, None for code that is gone."""
    cells: Sequence[Cell]


class Table(NamedTuple):
    name: str
    """A plural noun, and the table's address in the page."""
    columns: Sequence[Column]
    rows: Sequence[Row]
    """In the order shown until the reader sorts them."""


class Note(NamedTuple):
    """An effect or a mutant, under its line."""

    line: int
    badge: str
    title: str
    tag: str
    weight: Weight
    fields: Sequence[tuple[str, str]]
    diff: Sequence[str] = ()


class Heading(NamedTuple):
    """A function's figures, above its first line."""

    line: int
    name: str
    figures: str
    badge: str | None


class Annotations(NamedTuple):
    language: str
    headings: Sequence[Heading]
    notes: Sequence[Note]


class Content(NamedTuple):
    template: str
    overview: Mapping[str, object]
    """The variables of that template."""
    tables: Sequence[Table]
    files: Mapping[str, Annotations]


def address(view: str, **parameters: object) -> str:
    """A link within the page, as `assets/main.js` reads it."""
    return f"#{view}?" + urlencode({key: printable(str(each)) for key, each in parameters.items()})


def fields(*pairs: tuple[str, str | None]) -> list[tuple[str, str]]:
    return [(label, text) for label, text in pairs if text]
