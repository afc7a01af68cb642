"""The diagnostics of a report."""

from collections.abc import Iterable

from msgspec import structs

from gaze.model.errors import Diagnostic
from gaze.model.report import CheckReport
from gaze.model.scope import Scope

GATES_DEFERRED = Diagnostic(
    "gates-deferred", "a shard is not gated; give the gates to gaze merge, which applies them"
)


def ordered_notes(
    diagnostics: Iterable[Diagnostic], scope: Scope, *, has_gates: bool
) -> tuple[Diagnostic, ...]:
    """Each once, in a stable order. Only a shard says that its gates are left to the merge."""
    notes = set(diagnostics) - {GATES_DEFERRED}
    if scope.shard and has_gates:
        notes.add(GATES_DEFERRED)
    return tuple(
        sorted(notes, key=lambda d: (d.file or "", d.line or 0, d.code, d.message, d.unmeasured))
    )


def with_notes(report: CheckReport, notes: Iterable[Diagnostic]) -> CheckReport:
    every = [*report.diagnostics, *notes]
    ordered = ordered_notes(every, report.scope, has_gates=GATES_DEFERRED in every)
    return structs.replace(report, diagnostics=ordered)
