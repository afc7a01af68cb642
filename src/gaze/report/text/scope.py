"""Says which part of the project a report covers."""

from click import style

from gaze.model.scope import Scope
from gaze.report.terminal import printable


def scope_lines(scope: Scope) -> list[str]:
    lines = []
    if scope.narrowed_by:
        lines.append(printable(f"Narrowed to: {' '.join(scope.narrowed_by)}"))
    if shard := scope.shard:
        lines.append(f"Shard {shard.index}/{shard.count} only; gaze merge joins the shards.")
    lines = [style(line, fg="yellow") for line in lines]
    if scope.nothing_changed:
        lines.append("Nothing changed that Gaze measures, so no tests ran and no gate applies.")
    elif scope.static:
        lines.append("Inferred from syntax: no test ran. A plain gaze check proves the verdicts.")
    return lines
