"""The text report of `gaze mutate`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from click import style

from gaze.model.mutation_report import Estimate, MutantReport, MutationReport
from gaze.model.taxonomy import Status
from gaze.report.terminal import printable, wrap
from gaze.report.text import words
from gaze.report.text.check import gate_lines, join_sections
from gaze.report.text.scope import scope_lines

_MUTANTS_FOR_EACH_FUNCTION = 5
_DIFF_LINES_FOR_EACH_SIDE = 4
_STATUS_COLOURS = {
    Status.KILLED: "green",
    Status.SURVIVED: "red",
    Status.NOT_COVERED: "magenta",
    Status.TIMEOUT: "yellow",
    Status.ERROR: "cyan",
}
_SUMMARISED = {
    Status.NOT_COVERED: "Not covered: no test reaches them",
    Status.TIMEOUT: "Timed out: the tests hang, which is not counted as a kill",
    Status.ERROR: "Errors: could not be judged, and left out of the score",
}

Group = list[MutantReport]
"""The mutants of one function, or of the code of one file outside its functions."""


def render_mutation(
    report: MutationReport, *, top: int, verbose: bool = False, width: int = 80
) -> str:
    """The `top` riskiest functions of each list, or all for 0. `verbose` shows every mutant."""
    groups = _riskiest_first(report.mutants)
    # Whoever names a mutant wants to see what became of it.
    if verbose or any(each.startswith("--id ") for each in report.scope.narrowed_by):
        sections = [_function(group, group, None, width) for group in groups]
    else:
        sections = _survivors(groups, top or None, width)
        sections += [_summarised(groups, status, top or None) for status in _SUMMARISED]
    sections += [scope_lines(report.scope), gate_lines(report.gates, width), _totals(report)]
    return join_sections(sections)


def render_estimate(estimate: Estimate) -> str:
    digits = len(str(estimate.total))
    sections = [
        [style(title, bold=True)]
        + [f"  {n:>{digits}}  {printable(name)}" for name, n in Counter(counts).most_common()]
        for title, counts in (("By file", estimate.files), ("By operator", estimate.operators))
        if counts
    ]
    total = f"{words.count(estimate.total, 'mutant')} in {words.count(len(estimate.files), 'file')}"
    return join_sections([*sections, scope_lines(estimate.scope), [style(total, bold=True)]])


def _riskiest_first(mutants: Sequence[MutantReport]) -> list[Group]:
    groups = defaultdict(list)
    for mutant in mutants:
        groups[mutant.file, mutant.function].append(mutant)

    def risk(group: Group) -> tuple[int, float]:
        escaped = len(_having(group, Status.SURVIVED, Status.NOT_COVERED))
        return escaped, escaped / len(group)

    return sorted(groups.values(), key=risk, reverse=True)


def _having(group: Group, *statuses: Status) -> Group:
    return [mutant for mutant in group if mutant.status in statuses]


def _survivors(groups: Sequence[Group], limit: int | None, width: int) -> list[list[str]]:
    affected = [group for group in groups if _having(group, Status.SURVIVED)]
    if not affected:
        return []
    shown = affected[:limit]
    each = _MUTANTS_FOR_EACH_FUNCTION if limit else None
    extent = words.count(len(affected), "function")
    if len(shown) < len(affected):
        extent = f"{len(shown)} of {extent}; --top 0 shows all"
    return [
        [style("Survivors, riskiest function first", bold=True) + f" ({extent})"],
        *(_function(group, _having(group, Status.SURVIVED), each, width) for group in shown),
    ]


def _function(group: Group, listed: Group, limit: int | None, width: int) -> list[str]:
    lines = [f"{style(printable(group[0].function), bold=True)}  {_tally(group)}"]
    shown = _spread(listed, limit)
    for mutant in shown:
        lines += _mutant(mutant, width)
    if len(shown) < len(listed):
        lines.append(style(f"  and {len(listed) - len(shown)} more; --top 0 shows all", dim=True))
    return lines


def _spread(mutants: Group, limit: int | None) -> Group:
    """Some of the mutants, on as many lines as can be: one test often kills all of a line's."""
    seen: Counter[int] = Counter()
    turns = []
    for position, mutant in enumerate(mutants):
        seen[mutant.line] += 1
        turns.append((seen[mutant.line], position))
    return [mutants[position] for position in sorted(p for _, p in sorted(turns)[:limit])]


def _mutant(mutant: MutantReport, width: int) -> list[str]:
    place = style(printable(f"{mutant.file}:{mutant.line}"), fg="cyan")
    status = style(mutant.status.replace("_", " "), fg=_STATUS_COLOURS[mutant.status])
    identity = style(f"id {printable(mutant.id)}", dim=True)
    lines = [f"  {place}  {printable(mutant.operator)}  {status}  {identity}"]
    lines += _changed_lines(mutant.diff)
    if mutant.killed_by:
        lines.append(f"    by {printable(mutant.killed_by)}")
    return lines + wrap(mutant.reason or "", width, "    ")


def _changed_lines(diff: str) -> list[str]:
    """Without the context, and without the indentation that they share."""
    changed = [
        (line[0], line[1:].removeprefix("\ufeff").removesuffix("\r").expandtabs(4))
        for line in diff.split("\n")[2:]
        if line.startswith(("-", "+"))
    ]
    margin = min((len(t) - len(t.lstrip(" ")) for _, t in changed if t.strip()), default=0)
    lines = []
    for sign, colour in (("-", "red"), ("+", "green")):
        side = [text[margin:] for mark, text in changed if mark == sign]
        if len(side) > _DIFF_LINES_FOR_EACH_SIDE:
            kept = _DIFF_LINES_FOR_EACH_SIDE - 1
            side[kept:] = [f"... {len(side) - kept} more lines"]
        lines += [style(f"    {sign} {printable(text)}", fg=colour) for text in side]
    return lines


def _summarised(groups: Sequence[Group], status: Status, limit: int | None) -> list[str]:
    found = sorted(filter(None, (_having(g, status) for g in groups)), key=len, reverse=True)
    if not found:
        return []
    lines = [style(_SUMMARISED[status], bold=True)]
    digits = len(str(len(found[0])))
    for mutants in found[:limit]:
        place = style(printable(f"{mutants[0].file}:{mutants[0].line}"), fg="cyan")
        lines.append(f"  {len(mutants):>{digits}}  {place}  {printable(mutants[0].function)}")
    if hidden := found[len(found[:limit]) :]:
        more = f"  and {sum(map(len, hidden))} more in {words.count(len(hidden), 'function')}"
        lines.append(style(more, dim=True))
    return lines


def _tally(mutants: Sequence[MutantReport]) -> str:
    counts = Counter(mutant.status for mutant in mutants)
    parts = [f"{counts[s]} {s.replace('_', ' ')}" for s in Status if counts[s]]
    total = words.count(len(mutants), "mutant")
    return f"{total}: {', '.join(parts)}" if parts else total


def _totals(report: MutationReport) -> list[str]:
    score = report.summary.score
    figure = words.MISSING if score is None else f"{score:.2f}%"
    return [_tally(report.mutants), style(f"Mutation score: {figure}", bold=True)]
