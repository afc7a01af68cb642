"""What `gaze report` is made from: a measurement, or stored results under today's gates."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from gaze.measure.baseline import evidence_of
from gaze.measure.measurement import Measurement
from gaze.measure.stored import changed_since
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import MutationReport, Report
from gaze.model.plan import EFFECT_GATES, MUTATION_GATES
from gaze.model.project import Project
from gaze.model.quality import Quality
from gaze.model.report import CheckReport, GateResult
from gaze.model.risk import Risk
from gaze.model.settings import Scoring, Settings
from gaze.model.taxonomy import Evidence
from gaze.project.results import StoredResult, kind_of, read_result, stored_files
from gaze.score.assemble import report_of_functions
from gaze.score.gates import gates_not_applied, without_gates_not_applied
from gaze.score.mutation import build_mutation_report


class Findings(NamedTuple):
    """`risk` and `quality` come only from a run, and `mutation` only from stored results."""

    check: CheckReport | None
    evidence: Evidence | None
    risk: Risk | None = None
    quality: Quality | None = None
    mutation: MutationReport | None = None
    stored_at: float | None = None
    """When the oldest of the stored results was written."""

    @classmethod
    def of(cls, result: Measurement) -> "Findings":
        return cls(result.check, result.plan.evidence, result.risk, result.quality)

    @property
    def reports(self) -> list[Report]:
        return [report for report in (self.check, self.mutation) if report]

    @property
    def gates(self) -> tuple[GateResult, ...]:
        return tuple(gate for report in self.reports for gate in report.gates)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(dict.fromkeys(note for each in self.reports for note in each.diagnostics))


def recall(project: Project, files: Sequence[Path]) -> Findings:
    """From these results, or else the project's latest, under the gates that are set now."""
    check = mutation = None
    results = [read_result(file) for file in files] or _latest(project.root)
    kinds = {kind_of(result.report) for result in results}
    applied = EFFECT_GATES * ("check" in kinds) + MUTATION_GATES * ("mutate" in kinds)
    not_applied = gates_not_applied(project.settings.gates, applied, "report")
    for result in results:
        report = result.report
        if report.scope.shard:
            raise GazeError(f"{result.path} is one shard of a run; join the shards with gaze merge")
        if check if isinstance(report, CheckReport) else mutation:
            raise GazeError(f"two of the files are from gaze {kind_of(report)}; name one")
        notes = without_gates_not_applied(report.diagnostics)
        notes += not_applied + _staleness(project, result)
        if isinstance(report, CheckReport):
            check = _gated(structs.replace(report, diagnostics=tuple(notes)), project.settings)
        else:
            gates = project.settings.gates
            mutation = build_mutation_report(report.mutants, notes, gates, report.scope)
    for key in project.overridden:
        if key.startswith("gates.") and check is None:
            flag = "--" + key.removeprefix("gates.").replace("_", "-")
            raise GazeError(f"{flag} needs results of gaze check, and these are of gaze mutate")
    stored_at = min(result.path.stat().st_mtime for result in results)
    evidence = evidence_of(check) if check else None
    return Findings(check, evidence, mutation=mutation, stored_at=stored_at)


def _gated(report: CheckReport, settings: Settings) -> CheckReport:
    scoring = Scoring(report.summary.crap_threshold, report.summary.gaze_crap_threshold)
    return report_of_functions(
        list(report.functions),
        list(report.diagnostics),
        structs.replace(settings, scoring=scoring),
        report.scope,
        report.over_specification,
    )


def _latest(root: Path) -> list[StoredResult]:
    """Of each command. A whole run goes before a narrowed one, however much newer that is."""
    results = []
    for kind in ("check", "mutate"):
        paths = [path for path in stored_files(root, f"{kind}*") if "-shard-" not in path.name]
        if paths:
            results.append(read_result(min(paths, key=lambda path: "-narrowed" in path.name)))
    if not results:
        raise GazeError(
            f"no results are stored in {root}; run gaze check or gaze mutate, or remove --stored"
        )
    return results


def _staleness(project: Project, result: StoredResult) -> list[Diagnostic]:
    changed = changed_since(project, result)
    if not changed:
        return []
    others = f"this and {len(changed) - 1} more" if changed[1:] else "this file"
    message = f"{others} changed since the stored results; run gaze {kind_of(result.report)} again"
    return [Diagnostic("stale-results", message, changed[0], unmeasured=True)]
