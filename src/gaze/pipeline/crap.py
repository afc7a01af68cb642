"""`gaze crap`: line coverage from one run or from a file, with contract coverage beside it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from gaze.languages.detection import languages_of
from gaze.languages.language import Language, LineCount
from gaze.model.errors import Diagnostic
from gaze.model.finding import FunctionFinding
from gaze.model.inference import FunctionRef, Inference
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.model.risk import Risk
from gaze.model.scope import Selection
from gaze.model.settings import Settings
from gaze.model.taxonomy import Evidence
from gaze.pipeline.static import infer
from gaze.pipeline.subjects import Subjects, find_subjects
from gaze.score.assemble import build_report
from gaze.score.contract import reference
from gaze.score.gates import gates_without_zero
from gaze.score.inferred import InferredVerdicts
from gaze.score.notes import with_notes

_GATES = ("max_crapload", "max_gaze_crapload")
_NO_TEST_READ = Diagnostic("tests-unread", "found no test to read, so GazeCRAP is not measured")

Counts = dict[FunctionRef, LineCount | None]


def score_project(
    project: Project, selection: Selection, coverage_file: Path | None, progress: Progress
) -> Risk:
    """With `selection.static`, contract coverage is inferred; otherwise it is proved."""
    gates, notes = gates_without_zero(project.settings.gates, _GATES, "gaze crap", "gaze check")
    project = structs.replace(project, settings=structs.replace(project.settings, gates=gates))
    languages = languages_of(project)
    if not selection.static:
        from gaze.pipeline.check import prove

        subjects, report = prove(project, languages, selection, {}, progress)
    elif coverage_file:
        subjects, report = _from_file(project, languages, selection, coverage_file)
    else:
        subjects, report = _from_run(project, languages, selection, progress)
    code = {reference(function): function for function in subjects.own}
    return Risk(
        with_notes(report, notes),
        tuple(code[FunctionRef(each.file, each.name)] for each in report.functions),
        Evidence.INFERRED if selection.static else Evidence.PROVED,
    )


def _from_run(
    project: Project, languages: Sequence[Language], selection: Selection, progress: Progress
) -> tuple[Subjects, CheckReport]:
    from gaze.engine.pool import WorkerPool
    from gaze.pipeline.suites import Suites

    counts: Counts = {}
    notes: list[Diagnostic] = []
    with WorkerPool(project) as pool:
        suites = Suites(pool, languages, selection, progress)
        subjects = find_subjects(project, languages, selection, {})
        inference = infer(languages, subjects)
        for language in languages:
            if own := subjects.of(language).own:
                language.prepare(own)
                suite = suites.of(language)
                counts |= zip(map(reference, own), language.count_lines(own, suite), strict=True)
                notes += suite.diagnostics + pool.diagnostics
    return subjects, _report(subjects, counts, inference, notes, project.settings)


def _from_file(
    project: Project, languages: Sequence[Language], selection: Selection, path: Path
) -> tuple[Subjects, CheckReport]:
    from gaze.languages.coverage import read_coverage

    subjects = find_subjects(project, languages, selection, {})
    files = sorted({function.file for function in subjects.own})
    coverage = read_coverage(path, project.root, files) if files else {}
    counts: Counts = {}
    for language in languages:
        known = [f for f in subjects.of(language).own if f.file in coverage]
        counts |= zip(map(reference, known), language.count_covered(known, coverage), strict=True)
    message = (
        f"{path.name} does not mention this file, so its coverage is unknown. Measure files that "
        "no test loads too (coverage run --source), or leave it out with paths.exclude."
    )
    notes = [
        Diagnostic("not-in-coverage", message, file, unmeasured=True)
        for file in files
        if file not in coverage
    ]
    inference = infer(languages, subjects)
    return subjects, _report(subjects, counts, inference, notes, project.settings)


def _report(
    subjects: Subjects,
    counts: Counts,
    inference: Inference,
    notes: list[Diagnostic],
    settings: Settings,
) -> CheckReport:
    # Coverage shows that there are tests, so to find none says nothing of what they check.
    unread = [each for each in inference.diagnostics if each.code == "no-tests"]
    verdicts = InferredVerdicts(inference)
    findings = []
    for function in subjects.own:
        statements, executed = counts.get(reference(function)) or (None, None)
        sites = None if unread else verdicts.findings(function)
        findings.append(FunctionFinding(function, statements, executed, sites))
    inferring = [_NO_TEST_READ if each in unread else each for each in inference.diagnostics]
    scope = structs.replace(subjects.scope, static=False)
    return build_report(findings, subjects.diagnostics + inferring + notes, settings, scope)
