"""The overview, the tables and the notes of mutation testing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from textwrap import dedent
from typing import NamedTuple

from gaze.model.mutation_report import MutantReport, MutationReport, MutationSummary
from gaze.model.scope import WHOLE
from gaze.model.settings import Gates
from gaze.model.taxonomy import Status
from gaze.report.html.badges import ORDER
from gaze.report.html.content import (
    Annotations,
    Column,
    Content,
    Note,
    Row,
    Table,
    Tile,
    Weight,
    fields,
)
from gaze.report.text import words
from gaze.score.figures import rounded_percent
from gaze.score.mutation import build_mutation_report

_MISSED = (Status.SURVIVED, Status.NOT_COVERED)
_TALLY = [
    Column("Score", "percent"),
    Column("Survived", "count"),
    Column("Not covered", "count"),
    Column("Timeout", "count"),
    Column("Error", "count"),
    Column("Killed", "count"),
]


class Group(NamedTuple):
    """The mutants of a function or a file, worst first."""

    mutants: Sequence[MutantReport]
    summary: MutationSummary

    @property
    def missed(self) -> int:
        return self.summary.survived + self.summary.not_covered


def mutation_content(report: MutationReport) -> Content:
    mutants = sorted(report.mutants, key=lambda mutant: ORDER[mutant.status])
    functions = _riskiest_first(mutants, lambda mutant: (mutant.file, mutant.function))
    files = _riskiest_first(mutants, lambda mutant: mutant.file)
    overview = {
        "tiles": _tiles(report.summary),
        "statuses": {status: getattr(report.summary, status) for status in Status},
        "risky": [group for group in functions if group.missed],
        "by_file": files,
    }
    tables = [_mutant_table(mutants), _function_table(functions), _file_table(files)]
    notes = {
        group[0].file: Annotations(group[0].language, (), [_note(mutant) for mutant in group])
        for group, _ in files
    }
    return Content("mutation.html", overview, tables, notes)


def _riskiest_first(
    mutants: Sequence[MutantReport], key: Callable[[MutantReport], Hashable]
) -> list[Group]:
    by_key = defaultdict(list)
    for mutant in mutants:
        by_key[key(mutant)].append(mutant)
    groups = (
        Group(found, build_mutation_report(found, (), Gates(), WHOLE).summary)
        for found in by_key.values()
    )
    return sorted(groups, key=lambda group: (-group.missed, group.summary.total))


def _tiles(summary: MutationSummary) -> list[Tile]:
    score = words.MISSING if summary.score is None else f"{summary.score:.2f}%"
    killed = f"{summary.killed} of {words.count(summary.total - summary.error, 'mutant')} killed"
    if summary.error:
        killed += f"; {summary.error} more could not be judged"
    return [
        Tile("Mutation score", score, killed, summary.score),
        Tile("Survived", str(summary.survived), "they ran, and the tests passed"),
        Tile("Not covered", str(summary.not_covered), "no test reaches them"),
        Tile("Timed out", str(summary.timeout), "the tests hung, which is not a kill"),
    ]


def _mutant_table(mutants: Sequence[MutantReport]) -> Table:
    columns = [
        Column("Function", "link"),
        Column("Status", "badge"),
        Column("Change", "quoting"),
        Column("Operator", "text"),
    ]
    rows = [Row(m.file, m.line, (m.function, m.status, m.description, m.operator)) for m in mutants]
    return Table("mutants", columns, rows)


def _function_table(groups: Sequence[Group]) -> Table:
    rows = [Row(m.file, m.line, (m.function, *_tally(summary))) for (m, *_), summary in groups]
    return Table("functions", [Column("Function", "link"), *_TALLY], rows)


def _file_table(groups: Sequence[Group]) -> Table:
    rows = [Row(m.file, 0, (m.file, *_tally(summary))) for (m, *_), summary in groups]
    return Table("files", [Column("File", "link"), *_TALLY], rows)


def _tally(summary: MutationSummary) -> tuple[float | None, ...]:
    score = None if summary.score is None else rounded_percent(summary.score, digits=1)
    counts = summary.survived, summary.not_covered, summary.timeout, summary.error, summary.killed
    return score, *counts


def _note(mutant: MutantReport) -> Note:
    details = fields(
        ("Killed by", mutant.killed_by),
        ("Because", mutant.reason),
        ("Run again", f"gaze mutate --id {mutant.id}"),
    )
    weight = Weight.MISSED if mutant.status in _MISSED else Weight.ORDINARY
    diff = _changed_lines(mutant.diff)
    return Note(
        mutant.line, mutant.status, mutant.description, mutant.operator, weight, details, diff
    )


def _changed_lines(diff: str) -> list[str]:
    """The source around them is on the page already."""
    changed = [line for line in diff.split("\n")[2:] if line.startswith(("-", "+"))]
    code = (line[1:].removeprefix("\ufeff").removesuffix("\r").expandtabs(4) for line in changed)
    dedented = dedent("\n".join(code)).split("\n")
    return [line[0] + text for line, text in zip(changed, dedented, strict=False)]
