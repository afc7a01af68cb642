"""Tables, whose columns each know how to fill their cells."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from gaze.score.figures import rounded, rounded_percent

Cell = str | float | None


class Column(NamedTuple):
    title: str
    kind: Literal["link", "text", "quoting", "badge", "rank", "count", "percent", "score", "change"]
    value: Callable[[Any], Cell]
    limit: float | None = None
    """A score at or above it is marked, and rounding never carries one across it."""

    def cell(self, item: object) -> Cell:
        value = self.value(item)
        if isinstance(value, str) or value is None:
            return value
        if self.kind == "percent":
            return rounded_percent(value, digits=1)
        return value if self.limit is None else rounded(value, self.limit, digits=1)


class TableRow(NamedTuple):
    file: str
    line: int | None
    """Where its link leads: 0 for the file as a whole, None for code that is gone."""
    cells: Sequence[Cell]


class Table:
    def __init__(
        self,
        items: Iterable[Any],
        *columns: Column,
        place: Callable[[Any], tuple[str, int | None]] = lambda item: (item.file, item.line),
    ) -> None:
        self.columns = columns
        self.rows = [TableRow(*place(item), [c.cell(item) for c in columns]) for item in items]

    def position(self, title: str) -> int:
        return [column.title for column in self.columns].index(title)
