"""The functions that differ from the baseline."""

from click import style

from gaze.model.comparison import Change, Comparison, Delta
from gaze.report.terminal import printable, wrap
from gaze.report.text import words

_ROW = "  {:<8} {:>8} {:>8} {:>8}  {}  {}".format
_STATUS_WIDTH = len(Change.IMPROVEMENT)
# In the order of the table: what fails the gate stands next to the verdict.
_COLOURS = {
    Change.REMOVED: None,
    Change.UNCHANGED: None,
    Change.NEW: None,
    Change.IMPROVEMENT: "green",
    Change.NEW_VIOLATION: "red",
    Change.REGRESSION: "red",
}


def comparison_lines(comparison: Comparison | None, width: int) -> list[str]:
    if comparison is None:
        return []
    shown = [d for d in comparison.functions if d.status is not Change.UNCHANGED or d.previously]
    lines = [style("Against the baseline", bold=True)]
    if shown:
        status = "status".ljust(_STATUS_WIDTH)
        lines.append(style(_ROW("", "baseline", "current", "delta", status, "function"), dim=True))
    for delta in sorted(shown, key=lambda each: list(_COLOURS).index(each.status)):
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
    status = style(word.ljust(_STATUS_WIDTH), fg=_COLOURS[delta.status])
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
    notes = list(delta.causes)
    if delta.previously:
        notes.append(f"was {delta.previously}")
    if delta.is_worse and not delta.gated:
        notes.append("not edited, so it does not fail --gate-on-change")
    return lines + wrap("; ".join(notes), width, " " * 6)


def _figure(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.2f}"
