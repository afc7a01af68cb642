"""The mutants of a report, as rows."""

from functools import partial

from gaze.model.mutation_report import MutantReport, MutationReport
from gaze.model.taxonomy import Status
from gaze.report.text import words
from gaze.report.viewer.listing import Field, Listing, Row

_WORST_FIRST = (Status.SURVIVED, Status.NOT_COVERED, Status.TIMEOUT, Status.ERROR, Status.KILLED)
_NAMES = {status: status.replace("_", " ") for status in Status}
_COLOURS = dict(zip(_WORST_FIRST, ("red", "magenta", "yellow", "cyan", "green"), strict=True))
_DIFF_STYLES = {"-": "red", "+": "green", "@": "dim", "\\": "dim"}


def list_mutants(report: MutationReport) -> Listing:
    mutants = sorted(report.mutants, key=lambda mutant: _WORST_FIRST.index(mutant.status))
    return Listing([_heading(report)], [_row(each) for each in mutants], list(_NAMES.values()))


def _heading(report: MutationReport) -> str:
    score = report.summary.score
    figure = words.MISSING if score is None else f"{score:.2f}%"
    counts = {name: getattr(report.summary, status) for status, name in _NAMES.items()}
    return (
        f"Mutation score: {figure} ({', '.join(f'{n} {name}' for name, n in counts.items() if n)})"
    )


def _row(mutant: MutantReport) -> Row:
    return Row(
        status=_NAMES[mutant.status],
        colour=_COLOURS[mutant.status],
        kind=mutant.operator,
        function=mutant.function,
        description=mutant.description,
        file=mutant.file,
        line=mutant.line,
        keywords=f"{mutant.id} {mutant.killed_by or ''}",
        details=partial(_details, mutant),
    )


def _details(mutant: MutantReport) -> list[Field]:
    outcome = f"{mutant.description}, id {mutant.id}"
    # The first two lines of a diff only name the file.
    diff = mutant.diff.removesuffix("\n").split("\n")[2:]
    return [
        Field(_NAMES[mutant.status], outcome),
        Field("by", mutant.killed_by),
        Field("because", mutant.reason),
        *(Field("", _source(line), _DIFF_STYLES.get(line[:1], "")) for line in diff),
    ]


def _source(line: str) -> str:
    return line[:1] + line[1:].removeprefix("\ufeff").removesuffix("\r").expandtabs(4)
