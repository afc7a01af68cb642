"""`gaze report`: gathers what a report on the project's health is made from, and gates it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import MutationReport, Report
from gaze.model.over_specification import NOT_MEASURED
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.quality import Quality
from gaze.model.report import CheckReport, GateResult
from gaze.model.risk import Risk
from gaze.model.scope import Selection
from gaze.model.settings import Gates, Scoring, Settings
from gaze.model.taxonomy import Evidence
from gaze.pipeline.baseline import evidence_of
from gaze.pipeline.static import refuse_run_flags
from gaze.pipeline.stored import changed_since
from gaze.project.results import StoredResult, kind_of, read_result, stored_files
from gaze.score.assemble import report_of_functions
from gaze.score.mutation import build_mutation_report


class Findings(NamedTuple):
    """`risk` and `quality` come only from a run, and `mutation` only from stored results."""

    check: CheckReport | None
    evidence: Evidence | None
    risk: Risk | None = None
    quality: Quality | None = None
    mutation: MutationReport | None = None

    @property
    def reports(self) -> list[Report]:
        return [report for report in (self.check, self.mutation) if report]

    @property
    def gates(self) -> tuple[GateResult, ...]:
        return tuple(gate for report in self.reports for gate in report.gates)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(dict.fromkeys(note for each in self.reports for note in each.diagnostics))


def measure(
    project: Project,
    flags: Iterable[str],
    progress: Progress,
    *,
    coverage_file: Path | None,
    prove: bool = False,
) -> Findings:
    """`flags` are the keys of the settings that the command line gave."""
    from gaze.pipeline.crap import score_project
    from gaze.pipeline.quality import assess_project

    selection = Selection(static=not prove, overridden=frozenset(flags))
    if coverage_file and prove:
        raise GazeError("--prove runs the tests and --coverprofile runs nothing; remove one")
    if coverage_file:
        refuse_run_flags(selection.overridden, "remove --coverprofile")
    # The two steps take a limit of 0 for none, so they are given no gate and judged afterwards.
    # A proof still has to know whether over-specification is wanted, whatever it costs.
    is_wanted = project.settings.gates.max_over_specification is not None
    gates = Gates(max_over_specification=1 if is_wanted else None)
    ungated = structs.replace(project, settings=structs.replace(project.settings, gates=gates))
    if prove:
        quality = assess_project(ungated, selection, progress)
        code = tuple(subject.code for subject in quality.subjects.values())
        risk = Risk(quality.report, code, Evidence.PROVED)
    else:
        risk = score_project(ungated, selection, coverage_file, progress)
        quality = assess_project(ungated, selection, progress)
    fragile = quality.report.over_specification if quality.tests or prove else NOT_MEASURED
    report = _gated(structs.replace(risk.report, over_specification=fragile), project.settings)
    quality = structs.replace(quality, report=structs.replace(quality.report, gates=report.gates))
    return Findings(report, risk.evidence, structs.replace(risk, report=report), quality)


def recall(project: Project, files: Sequence[Path], flags: Iterable[str]) -> Findings:
    """From these results, or else the project's latest, under the gates that are set now."""
    check = mutation = None
    for result in [read_result(file) for file in files] or _latest(project.root):
        report = result.report
        if report.scope.shard:
            raise GazeError(f"{result.path} is one shard of a run; join the shards with gaze merge")
        if check if isinstance(report, CheckReport) else mutation:
            raise GazeError(f"two of the files are from gaze {kind_of(report)}; name one")
        notes = [*report.diagnostics, *_staleness(project, result)]
        if isinstance(report, CheckReport):
            check = _gated(structs.replace(report, diagnostics=tuple(notes)), project.settings)
        else:
            gates = project.settings.gates
            mutation = build_mutation_report(report.mutants, notes, gates, report.scope)
    for key in flags:
        if key.startswith("gates.") and check is None:
            flag = "--" + key.removeprefix("gates.").replace("_", "-")
            raise GazeError(f"{flag} needs results of gaze check, and these are of gaze mutate")
    return Findings(check, evidence_of(check) if check else None, mutation=mutation)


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
