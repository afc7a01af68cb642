"""What the viewer shows, and how it is filtered."""

import re
from collections.abc import Iterable, Sequence

from gaze.model.code import Analysis
from gaze.report import words
from gaze.report.outcomes import NO_EFFECTS, OUTCOMES
from gaze.report.rows.analysis import analysed_functions
from gaze.report.rows.sheet import Fact, FunctionRows, Row, Sheet


class Listing:
    def __init__(
        self,
        heading: list[str],
        functions: Sequence[FunctionRows],
        rows: Iterable[Row],
        statuses: Iterable[str] = (),
    ) -> None:
        """`statuses` are those that the filter knows, even if no row has them."""
        self.heading, self.rows = heading, list(rows)
        self.rows += (
            Row(file=each.file, line=each.line, function=each.name, outcome=NO_EFFECTS)
            for each in functions
            if not each.rows
        )
        self._figures = {(each.file, each.name): each.figures for each in functions}
        names = {NO_EFFECTS.name, *statuses, *(row.outcome.name for row in self.rows)}
        pattern = "|".join(name.replace(" ", "[ _]") for name in names)
        self._status = re.compile(rf"(?<!\S)(?:{pattern})(?!\S)", re.IGNORECASE)
        self._texts = [
            f"{row.outcome.name} {row.kind} {row.label or ''} {row.function} {row.description} "
            f"{row.place} {row.id} {' '.join([*row.caught_by, *row.reached_by])}".casefold()
            for row in self.rows
        ]

    def figures_of(self, row: Row) -> Sequence[Fact]:
        """Those of its function."""
        return self._figures[row.file, row.function]

    def matching(self, query: str) -> list[Row]:
        """The rows that hold every word, and have one of the statuses that the query names."""
        found: Sequence[int] = range(len(self.rows))
        # As a mere word, "checked" would find the unchecked too.
        if wanted := {name.replace("_", " ").casefold() for name in self._status.findall(query)}:
            found = [index for index in found if self.rows[index].outcome.name.casefold() in wanted]
        for word in set(self._status.sub(" ", query).casefold().split()):
            found = [index for index in found if word in self._texts[index]]
        return [self.rows[index] for index in found]


def list_sheet(sheet: Sheet) -> Listing:
    others = ", ".join(f"{f.name} {f.value}" for f in sheet.figures if f is not sheet.score)
    gates = (f"{OUTCOMES[gate.status].name}: {gate.message}" for gate in sheet.report.gates)
    heading = [sheet.headline, others, *gates, *sheet.scope_notes]
    return Listing(heading, sheet.functions, sheet.rows, (OUTCOMES[k].name for k in sheet.tally))


def list_analysis(analysis: Analysis, *, classify: bool) -> Listing:
    functions = analysed_functions(analysis, classify=classify)
    rows = [row for function in functions for row in function.rows]
    heading = f"{words.count(len(functions), 'function')}, {words.count(len(rows), 'effect')}"
    return Listing([heading], functions, rows)
