"""The assertions that check only incidental effects."""

from click import style

from gaze.model.over_specification import NOT_MEASURED, OverSpecification
from gaze.report.terminal import printable, wrap
from gaze.report.text import words


def fragile_assertions(found: OverSpecification, limit: int | None, width: int) -> list[str]:
    if found.count == 0 or found == NOT_MEASURED:
        return []
    if found.count is None:
        return wrap(f"Over-specification is not measured: {found.reason}.", width)
    shown = found.assertions[:limit]
    mapped = words.count(found.mapped_assertions or found.count, "mapped assertion")
    extent = f", {len(shown)} shown" if len(shown) < found.count else ""
    lines = [style("Over-specified", bold=True) + f" ({found.count} of {mapped}{extent})"]
    for each in shown:
        lines.append(f"  {style(printable(each.assertion), fg='cyan')}  ({each.evidence})")
        lines += wrap(each.why_fragile, width, "     fragile:    ")
        lines += wrap(each.suggestion, width, "     instead:    ")
    return lines
