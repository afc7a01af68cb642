"""The one pipeline. Every report is made by `measure`:

report = measure(open_project(["src"]), replace(CHECK, diff="main")).check
"""

from collections.abc import Mapping

from msgspec import structs

from gaze.languages.detection import languages_of
from gaze.measure.baseline import BaselineGate, baseline_path
from gaze.measure.change import ChangeSummary
from gaze.measure.measurement import Interrupted, Measurement
from gaze.measure.narrowing import Narrowing
from gaze.measure.runs import TestRuns
from gaze.measure.stored import keep, source_digests
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.mutation_report import Estimate
from gaze.model.plan import Plan
from gaze.model.progress import Progress, SilentProgress
from gaze.model.project import Project
from gaze.model.settings import Gates
from gaze.project.secrets import hide_secrets, without_secrets
from gaze.score.gates import gates_not_applied

# These two also decide which doctests count and which syntax can be read.
_RUN_SETTINGS_OF_INFERENCE = ("run.python", "run.test_args")


def measure(project: Project, plan: Plan, progress: Progress | None = None) -> Measurement:
    """Raises `GazeError` when it cannot measure. A failed gate is part of the report."""
    hide = hide_secrets(project.settings)
    sources = source_digests(project.root, project.files) if plan.stores_result else {}
    try:
        result = _measure(project, plan, sources, progress or SilentProgress())
    except GazeError as error:
        error.args = (hide(str(error)),)  # It may quote the command, or what the tests printed.
        raise
    except Interrupted as stop:
        stop.so_far.report = without_secrets(stop.so_far.report, hide)
        raise
    result.report = without_secrets(result.report, hide)
    if plan.stores_result and not isinstance(result.report, Estimate):
        result.report = keep(project.root, result.report, sources)
    return result


def _measure(
    project: Project, plan: Plan, sources: Mapping[str, str], progress: Progress
) -> Measurement:
    if plan.faults == "mutants":
        from gaze.measure.mutants import measure_mutants as measure_faults
    else:
        from gaze.measure.effects import measure_effects as measure_faults

    _refuse_ignored_flags(project, plan)
    project = _with_gates_of(plan, project)
    languages = languages_of(project, keeps_facts=plan.runs_tests)
    runs = TestRuns(project, plan, languages, progress)
    baseline = BaselineGate(project, plan, runs) if plan.uses_baseline else None
    narrowing = Narrowing(project, plan, sources, runs)
    change = ChangeSummary(project, plan, runs, progress) if plan.uses_baseline else None
    with runs:
        result = measure_faults(project, plan, languages, narrowing, runs)
        if runs.is_interrupted:
            raise Interrupted(result)
        if baseline and plan.evidence:
            result.report = baseline.apply(result.check, plan.evidence)
        if change and plan.evidence:
            result.report = change.apply(result.check, plan.evidence)
    return result


def _refuse_ignored_flags(project: Project, plan: Plan) -> None:
    if plan.is_proof and plan.line_coverage and plan.coverage_file:
        raise GazeError("--prove runs the tests and --coverprofile runs nothing; remove one")
    if plan.budget and not plan.is_proof:
        raise GazeError(
            "--budget limits the proving of faults, and this run proves none; remove it"
        )
    if plan.runs_tests or plan.evidence is None:
        return
    for key in sorted(project.overridden):
        if key.startswith("run.") and key not in _RUN_SETTINGS_OF_INFERENCE:
            flag = key.replace("run.cache", "no-cache").removeprefix("run.").replace("_", "-")
            remedy = "add --prove" if plan.traces_assertions else "remove --static"
            remedy = "remove --coverprofile" if plan.coverage_file else remedy
            raise GazeError(f"--{flag} applies only when tests are run; remove it, or {remedy}")


def _with_gates_of(plan: Plan, project: Project) -> Project:
    """The one gate rule: a gate that is set is either applied, or named as not applied."""
    settings = project.settings
    notes: list[Diagnostic] = []
    if plan.evidence:
        skips_baseline = plan.faults == "effects" and not plan.uses_baseline
        skips_baseline = skips_baseline and baseline_path(project).exists()
        notes = gates_not_applied(settings.gates, plan.gates, plan.command, baseline=skips_baseline)
    gates = Gates(**{name: getattr(settings.gates, name) for name in plan.gates})
    return structs.replace(
        project,
        settings=structs.replace(settings, gates=gates),
        diagnostics=(*project.diagnostics, *notes),
    )
