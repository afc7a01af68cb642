"""The functions that differ from the baseline, and what a change did to the coverage."""

from click import style

from gaze.model.comparison import Change, Delta
from gaze.report import words
from gaze.report.ci.change import change_in, headlines
from gaze.report.outcomes import OUTCOMES, WORST_FIRST
from gaze.report.rows.check import CheckSheet, why_changed
from gaze.report.terminal import printable, wrap

_ROW = "  {:<8} {:>8} {:>8} {:>8}  {}  {}".format
_STATUS_WIDTH = len(Change.IMPROVEMENT)


def comparison_lines(sheet: CheckSheet, width: int) -> list[str]:
    lines, change = _baseline_lines(sheet, width), change_in(sheet)
    if change is None:
        return lines
    lead, *totals = headlines(sheet)
    if totals:
        opened = words.count(sum(each.is_opened for each in change.effects), "gap")
        totals.append(f"{opened} opened, {sum(each.now == 100 for each in change.closed)} closed")
    return [*lines, *[""] * bool(lines), style(lead, bold=True), *(f"  {t}" for t in totals)]


def _baseline_lines(sheet: CheckSheet, width: int) -> list[str]:
    comparison = sheet.report.comparison
    if comparison is None:
        return []
    shown = [d for d in comparison.functions if d.status is not Change.UNCHANGED or d.previously]
    lines = [style("Against the baseline", bold=True)]
    if shown:
        status = "status".ljust(_STATUS_WIDTH)
        lines.append(style(_ROW("", "baseline", "current", "delta", status, "function"), dim=True))
    # What fails the gate stands last, next to the verdict.
    for delta in sorted(shown, key=lambda each: -WORST_FIRST[each.status]):
        lines += _rows(delta, comparison.epsilon, width)
    count = comparison.count
    totals = (
        words.count(count(Change.REGRESSION) + count(Change.NEW_VIOLATION), "regression"),
        words.count(count(Change.IMPROVEMENT), "improvement"),
        *(f"{count(each)} {each}" for each in (Change.UNCHANGED, Change.NEW, Change.REMOVED)),
    )
    return [*lines, "  " + ", ".join(totals)]


def _rows(delta: Delta, epsilon: float, width: int) -> list[str]:
    word = Change.REGRESSION if delta.is_worse else delta.status
    status = style(word.ljust(_STATUS_WIDTH), fg=OUTCOMES[delta.status].colour)
    crap = "CRAP", delta.baseline_crap, delta.crap, delta.crap_delta
    gaze_crap = "GazeCRAP", delta.baseline_gaze_crap, delta.gaze_crap, delta.gaze_crap_delta
    scores = [crap]
    if delta.crap is None and delta.gaze_crap is not None:
        scores = [gaze_crap]
    elif delta.gaze_crap_delta and (delta.is_worse or abs(delta.gaze_crap_delta) > epsilon):
        scores.append(gaze_crap)
    place = printable(f"{delta.file}  {delta.name}")
    lines: list[str] = []
    for name, before, now, difference in scores:
        figures = _figure(before), _figure(now), _figure(difference, "+")
        lines.append(_ROW(name, *figures, *(("", "") if lines else (status, place))).rstrip())
    return lines + wrap(why_changed(delta), width, " " * 6)


def _figure(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.2f}"
