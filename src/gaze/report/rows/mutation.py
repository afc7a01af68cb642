"""The sheet of mutation testing."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial

from gaze.model.mutation_report import MutantReport, MutationReport
from gaze.model.taxonomy import Status
from gaze.report import words
from gaze.report.outcomes import OUTCOMES, WORST_FIRST
from gaze.report.rows.sheet import Figure, FunctionRows, Row, Section, Sheet, by_file, facts
from gaze.report.rows.table import Column, Table
from gaze.score.figures import Share

_TITLES = {
    Status.SURVIVED: "Survivors",
    Status.NOT_COVERED: "Not covered",
    Status.TIMEOUT: "Timed out",
    Status.ERROR: "Could not be judged",
}


class MutationSheet(Sheet):
    command, title, tally_noun = "mutate", "mutation testing", "mutant"
    no_gaps = "No mutant survived, and none is out of the tests' reach."
    report: MutationReport

    def __init__(self, report: MutationReport) -> None:
        self.report, summary = report, report.summary
        self.tally = {status: getattr(summary, status) for status in Status}
        value = words.MISSING if summary.score is None else f"{summary.score:.2f}%"
        note = words.tally(self.tally.items()) or "no mutants"
        self.score = Figure("Mutation score", value, note, summary.score)
        self.figures = [
            self.score,
            Figure("Survived", str(summary.survived), "they ran, and the tests passed"),
            Figure("Not covered", str(summary.not_covered), "no test reaches them"),
            Figure("Timed out", str(summary.timeout), "the tests hung, which is not a kill"),
        ]

    @cached_property
    def functions(self) -> list[FunctionRows]:
        """Riskiest first. A file's code outside its functions counts as one."""
        groups: dict[tuple[str, str], list[MutantReport]] = defaultdict(list)
        for mutant in self.report.mutants:
            groups[mutant.file, mutant.function].append(mutant)
        functions = (
            FunctionRows(held[0].language, file, held[0].line, name, list(map(_row, held)))
            for (file, name), held in groups.items()
        )
        return sorted(functions, key=lambda function: _most_missed(function.rows))

    @cached_property
    def rows(self) -> list[Row]:
        rows = (row for function in self.functions for row in function.rows)
        return sorted(rows, key=lambda row: WORST_FIRST[row.outcome.key])

    @cached_property
    def gaps(self) -> list[Row]:
        return [row for row in self.rows if row.is_gap]

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {
            status: Section(title, [row for row in self.rows if row.outcome.key == status])
            for status, title in _TITLES.items()
        }

    @cached_property
    def tables(self) -> dict[str, Table]:
        statuses = sorted(Status, key=WORST_FIRST.__getitem__)
        tally = [
            Column("Score", "percent", _score),
            *(Column(OUTCOMES[s].name.capitalize(), "count", partial(_count, s)) for s in statuses),
        ]
        return {
            "mutants": Table(
                self.rows,
                Column("Function", "link", lambda row: row.function),
                Column("Status", "badge", lambda row: row.outcome.key),
                Column("Change", "quoting", lambda row: row.description),
                Column("Operator", "text", lambda row: row.kind),
            ),
            "functions": Table(
                (function.rows for function in self.functions),
                Column("Function", "link", lambda rows: rows[0].function),
                *tally,
                place=lambda rows: (rows[0].file, min(rows, key=lambda row: not row.is_gap).line),
            ),
            "files": Table(
                sorted(by_file(self.rows).values(), key=_most_missed),
                Column("File", "link", lambda rows: rows[0].file),
                *tally,
                place=lambda rows: (rows[0].file, 0),
            ),
        }


def _row(mutant: MutantReport) -> Row:
    outcome = OUTCOMES[mutant.status]
    fate = f"{outcome.meaning} ({mutant.reason})" if mutant.reason else outcome.meaning
    return Row(
        id=mutant.id,
        file=mutant.file,
        line=mutant.line,
        function=mutant.function,
        outcome=outcome,
        kind=mutant.operator,
        description=mutant.description,
        is_gap=mutant.status in (Status.SURVIVED, Status.NOT_COVERED),
        explanation=mutant.reason or "",
        sentence=f"In {mutant.function}, a mutant that {mutant.description} {fate}.",
        caught_by=[mutant.killed_by] if mutant.killed_by else [],
        evidence=facts("killed by", mutant.killed_by, is_code=True),
        advice=facts("run again", f"gaze mutate --id {mutant.id}", is_code=True),
        diff=mutant.diff,
    )


def _most_missed(rows: Sequence[Row]) -> tuple[int, int]:
    missed = sum(row.is_gap for row in rows)
    return -missed, len(rows) if missed else 0


def _count(status: Status, rows: Sequence[Row]) -> int:
    return sum(row.outcome.key == status for row in rows)


def _score(rows: Sequence[Row]) -> float | None:
    killed = Share(_count(Status.KILLED, rows), len(rows) - _count(Status.ERROR, rows))
    return killed.percent if killed.whole else None
