"""Says what a change did: `--against` measures the project as it was, to compare with."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from gaze.measure.runs import TestRuns
from gaze.model.baseline import Entry
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.plan import Plan
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.report import CheckReport, FunctionReport
from gaze.model.settings import Gates
from gaze.model.taxonomy import Evidence
from gaze.score.change import Paired, change_gate, change_of
from gaze.score.entries import entry_of
from gaze.score.gates import why_code_was_left_out
from gaze.score.notes import with_notes
from gaze.score.pairing import pair_up

if TYPE_CHECKING:
    from gaze.measure.affected import Affected


class ChangeSummary:
    """Whatever is wrong with the flags or the ref is raised at once, before any test runs."""

    def __init__(self, project: Project, plan: Plan, runs: TestRuns, progress: Progress) -> None:
        self._project, self._plan, self._progress = project, plan, progress
        if plan.shard and (plan.against or plan.min_change_coverage is not None):
            raise GazeError("a shard holds only part of a change; remove --shard")
        if plan.against is not None and (plan.diff is not None or plan.functions):
            raise GazeError(
                "--against compares two whole runs; remove it, or --diff and --function"
            )
        self._affected = None
        if plan.against is not None:
            from gaze.measure.affected import Affected

            self._affected = Affected(project, plan, plan.against, runs)

    def apply(self, report: CheckReport, evidence: Evidence) -> CheckReport:
        if self._affected:
            report = self._against(report, evidence, self._affected)
        elif report.change is None and self._plan.diff is not None and not self._plan.shard:
            report = self._without_earlier(report, report.functions, evidence)
        if (limit := self._plan.min_change_coverage) is None or not report.scope.is_gated:
            return report
        return structs.replace(report, gates=(*report.gates, change_gate(report, limit)))

    def _against(
        self, report: CheckReport, evidence: Evidence, affected: "Affected"
    ) -> CheckReport:
        try:
            before = self._earlier_entries(evidence, affected)
        except GazeError as error:
            cause = " ".join(str(error).split("\n")[:2])
            message = f"{self._plan.against} could not be measured, so there is no total before: "
            changed = [f for f in report.functions if affected.touches(f.file, f.line, f.end_line)]
            notes = [Diagnostic("no-before", message + cause), *affected.doubts()]
            return with_notes(self._without_earlier(report, changed, evidence), notes)
        found = pair_up(before, [entry_of(function, evidence) for function in report.functions])
        pairs = [
            Paired(function, before[found[n]] if n in found else None)
            for n, function in enumerate(report.functions)
        ]
        change = change_of(pairs, evidence, self._plan.against, before)
        return structs.replace(report, change=change)

    def _without_earlier(
        self, report: CheckReport, changed: Sequence[FunctionReport], evidence: Evidence
    ) -> CheckReport:
        pairs = [Paired(function, None) for function in changed]
        change = change_of(pairs, evidence, self._plan.against or self._plan.diff)
        return structs.replace(report, change=change)

    def _earlier_entries(self, evidence: Evidence, affected: "Affected") -> list[Entry]:
        from gaze.measure import measure
        from gaze.measure.earlier import earlier_project

        plan = replace(
            self._plan, against=None, min_change_coverage=None, uses_baseline=False, gates=()
        )
        with earlier_project(self._project, affected.changes) as project:
            settings = structs.replace(project.settings, gates=Gates())
            ungated = structs.replace(project, settings=settings)
            report = measure(ungated, replace(plan, stores_result=False), self._progress).check
        if left_out := why_code_was_left_out(report.diagnostics):
            raise GazeError(left_out)
        return [entry_of(function, evidence) for function in report.functions]
