"""The text report of `gaze mutate`."""

from collections import Counter
from collections.abc import Sequence

from click import style

from gaze.model.mutation_report import Estimate
from gaze.model.taxonomy import Status
from gaze.report import words
from gaze.report.rows.sheet import FunctionRows, Row, Sheet
from gaze.report.terminal import printable, wrap
from gaze.report.text.parts import bold, gate_lines, join_sections, outcome_name, place, scope_lines

_MUTANTS_FOR_EACH_FUNCTION = 5
_DIFF_LINES_FOR_EACH_SIDE = 4
_SUMMARISED = {
    Status.NOT_COVERED: "Not covered: no test reaches them",
    Status.TIMEOUT: "Timed out: the tests hang, which is not counted as a kill",
    Status.ERROR: "Errors: could not be judged, and left out of the score",
}


def render_mutation(sheet: Sheet, *, top: int, verbose: bool = False, width: int = 80) -> str:
    """The `top` riskiest functions of each list, or all for 0. `verbose` shows every mutant."""
    report, functions = sheet.report, sheet.functions
    # Whoever names a mutant wants to see what became of it.
    if verbose or any(each.startswith("--id ") for each in report.scope.narrowed_by):
        sections = [_function(each, each.rows, None, width) for each in functions]
    else:
        sections = _survivors(functions, top or None, width)
        sections += [_summarised(functions, status, top or None) for status in _SUMMARISED]
    totals = [_tally(sheet.rows), bold(f"{sheet.score.name}: {sheet.score.value}")]
    sections += [scope_lines(report.scope), gate_lines(report.gates, width), totals]
    return join_sections(sections)


def render_estimate(estimate: Estimate) -> str:
    digits = len(str(estimate.total))
    sections = [
        [bold(title)]
        + [f"  {n:>{digits}}  {printable(name)}" for name, n in Counter(counts).most_common()]
        for title, counts in (("By file", estimate.files), ("By operator", estimate.operators))
        if counts
    ]
    total = f"{words.count(estimate.total, 'mutant')} in {words.count(len(estimate.files), 'file')}"
    return join_sections([*sections, scope_lines(estimate.scope), [bold(total)]])


def _having(function: FunctionRows, status: Status) -> list[Row]:
    return [row for row in function.rows if row.outcome.key == status]


def _survivors(functions: Sequence[FunctionRows], limit: int | None, width: int) -> list[list[str]]:
    affected = [function for function in functions if _having(function, Status.SURVIVED)]
    if not affected:
        return []
    shown = affected[:limit]
    most = _MUTANTS_FOR_EACH_FUNCTION if limit else None
    extent = words.count(len(affected), "function")
    if len(shown) < len(affected):
        extent = f"{len(shown)} of {extent}; --top 0 shows all"
    return [
        [f"{bold('Survivors, riskiest function first')} ({extent})"],
        *(_function(each, _having(each, Status.SURVIVED), most, width) for each in shown),
    ]


def _function(
    function: FunctionRows, listed: Sequence[Row], limit: int | None, width: int
) -> list[str]:
    lines = [f"{bold(function.name)}  {_tally(function.rows)}"]
    shown = _spread(listed, limit)
    for mutant in shown:
        lines += _mutant(mutant, width)
    if len(shown) < len(listed):
        lines.append(style(f"  and {len(listed) - len(shown)} more; --top 0 shows all", dim=True))
    return lines


def _spread(mutants: Sequence[Row], limit: int | None) -> list[Row]:
    """Some of the mutants, on as many lines as can be: one test often kills all of a line's."""
    seen: Counter[int] = Counter()
    turns = []
    for position, mutant in enumerate(mutants):
        seen[mutant.line] += 1
        turns.append((seen[mutant.line], position))
    return [mutants[position] for position in sorted(p for _, p in sorted(turns)[:limit])]


def _mutant(row: Row, width: int) -> list[str]:
    identity = style(f"id {printable(row.id)}", dim=True)
    return [
        f"  {place(row.place)}  {printable(row.kind)}  {outcome_name(row.outcome)}  {identity}",
        *(
            style(f"    {sign} {printable(code)}", fg="red" if sign == "-" else "green")
            for sign, code in row.changed_lines(_DIFF_LINES_FOR_EACH_SIDE)
        ),
        *(f"    by {printable(test)}" for test in row.caught_by),
        *wrap(row.explanation, width, "    "),
    ]


def _summarised(functions: Sequence[FunctionRows], status: Status, limit: int | None) -> list[str]:
    found = sorted(filter(None, (_having(f, status) for f in functions)), key=len, reverse=True)
    if not found:
        return []
    lines, digits = [bold(_SUMMARISED[status])], len(str(len(found[0])))
    for rows in found[:limit]:
        first = rows[0]
        lines.append(f"  {len(rows):>{digits}}  {place(first.place)}  {printable(first.function)}")
    if hidden := found[len(found[:limit]) :]:
        more = f"  and {sum(map(len, hidden))} more in {words.count(len(hidden), 'function')}"
        lines.append(style(more, dim=True))
    return lines


def _tally(mutants: Sequence[Row]) -> str:
    counts = Counter(mutant.outcome.key for mutant in mutants)
    total = words.count(len(mutants), "mutant")
    return f"{total}: {words.tally((each, counts[each]) for each in Status)}" if mutants else total
