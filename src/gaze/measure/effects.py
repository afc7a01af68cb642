"""Measures functions: their effects, line coverage and verdicts, as far as the plan asks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import structs

from gaze.languages.language import Language, LineCount
from gaze.measure.fragility import prove_over_specification
from gaze.measure.measurement import Measurement
from gaze.measure.narrowing import Narrowing
from gaze.measure.runs import TestRuns
from gaze.model.code import Function
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.finding import FunctionFinding, SiteFinding
from gaze.model.inference import FunctionRef, Inference
from gaze.model.over_specification import NOT_MEASURED
from gaze.model.plan import Plan
from gaze.model.project import Project
from gaze.model.scope import Scope
from gaze.model.taxonomy import Evidence
from gaze.score.assemble import build_report
from gaze.score.contract import reference
from gaze.score.inferred import InferredVerdicts
from gaze.score.over_specification import over_specification, pooled

_NO_TESTS = Diagnostic(
    "no-tests", "found no test that would run, so no effect is checked", unmeasured=True
)
_NO_TEST_READ = Diagnostic("tests-unread", "found no test to read, so GazeCRAP is not measured")


def measure_effects(
    project: Project,
    plan: Plan,
    languages: Sequence[Language],
    narrowing: Narrowing,
    runs: TestRuns,
) -> Measurement:
    infers = plan.evidence is Evidence.INFERRED or plan.traces_assertions
    # Inference maps every function, and a name may be in any file.
    only = None if infers or plan.functions or plan.diff is None else narrowing.keeps_file
    analyses = [language.analyze(plan.is_proof, only) for language in languages]
    notes = narrowing.relevant(note for each in analyses for note in each.diagnostics)
    analysed = [function for each in analyses for function in each.functions]
    # All the shards together measure `chosen`, and this run `own`.
    chosen, scope = _choose(project, plan, analysed, narrowing, notes)
    own = [function for function in chosen if narrowing.in_shard(_identity(function))]
    measured = set(map(reference, chosen))

    inference = None
    sites: dict[FunctionRef, list[list[SiteFinding]]] = {}
    fragile = NOT_MEASURED
    if infers:
        inference = _infer(languages, analysed, chosen)
        notes += _inference_notes(plan, languages, inference)
    if inference and not plan.is_proof and _NO_TEST_READ not in notes:
        verdicts = InferredVerdicts(inference)
        sites = {reference(function): verdicts.findings(function) for function in own}
        fragile = over_specification(verdicts.observations(analysed, measured), measured)

    def unproved(language: Language) -> list[Function]:
        every = language.analyze(True).functions if only else _written_in(language, analysed)
        return [function for function in every if reference(function) not in sites]

    counts: dict[FunctionRef, LineCount | None] = {}
    if plan.coverage_file:
        counts = _counts_in_file(project, languages, own, plan.coverage_file, notes)
    proved_fragile = []
    for language in languages if plan.runs_tests else ():
        if not (functions := _written_in(language, own)):
            continue
        language.prepare(functions)
        names = list(map(reference, functions))
        if plan.is_proof:
            from gaze.measure.proof import prove_sites

            proved = prove_sites(language, functions, runs)
            sites |= zip(names, proved, strict=True)
            proved_fragile.append(
                prove_over_specification(
                    language,
                    list(zip(functions, proved, strict=True)),
                    partial(unproved, language),
                    measured,
                    runs,
                    asked=project.settings.gates.max_over_specification is not None,
                )
            )
        counts |= zip(names, language.count_lines(functions, runs.suite(language)), strict=True)
    if plan.is_proof:
        fragile = pooled(proved_fragile, overlapping=False)

    findings = []
    for function in own:
        statements, executed = counts.get(reference(function)) or (None, None)
        found = sites.get(reference(function))
        findings.append(FunctionFinding(function, statements, executed, found))
    report = build_report(findings, notes + runs.diagnostics, project.settings, scope, fragile)
    return Measurement(plan, report, own, inference)


def _choose(
    project: Project,
    plan: Plan,
    analysed: Sequence[Function],
    narrowing: Narrowing,
    notes: list[Diagnostic],
) -> tuple[list[Function], Scope]:
    settings = project.settings
    named = narrowing.named(analysed)
    chosen = [f for f in named if narrowing.keeps_lines(f.file, f.line, f.end_line)]
    scope = narrowing.scope(
        [(_identity(f), settings.scoring, settings.classification.thresholds) for f in chosen],
        notes,
    )
    if not chosen and not scope.nothing_changed:
        raise GazeError(
            "found no functions to measure; "
            "name the sources on the command line or in paths.sources"
        )
    if plan.public_only and not plan.functions:
        # A Go command exports nothing, so its quality is that of its private functions.
        is_quality = plan.traces_assertions
        chosen = [f for f in chosen if f.public or (is_quality and f.package_name == "main")]
        if not chosen:
            message = "every function here is private; --include-unexported shows them"
            notes.append(Diagnostic("only-private", message))
    return chosen, scope


def _infer(
    languages: Sequence[Language], analysed: Sequence[Function], chosen: Sequence[Function]
) -> Inference:
    """Functions that were not chosen are mapped too: their promises can clear an assertion."""
    whole = Inference([], [])
    for language in languages:
        if _written_in(language, chosen):
            part = language.infer(_written_in(language, analysed))
            whole.tests += part.tests
            whole.diagnostics += part.diagnostics
    if chosen and all(test.skipped for test in whole.tests):
        whole.diagnostics.append(_NO_TESTS)
    return whole


def _inference_notes(
    plan: Plan, languages: Sequence[Language], inference: Inference
) -> list[Diagnostic]:
    notes = inference.diagnostics
    if plan.is_proof:
        # The tests run, so one that cannot be read hides nothing from the gates.
        return [structs.replace(each, unmeasured=False) for each in notes]
    if plan.line_coverage:
        # Coverage shows that there are tests, so to find none says nothing of what they check.
        return [_NO_TEST_READ if each == _NO_TESTS else each for each in notes]
    if plan.traces_assertions:
        return notes + [note for language in languages for note in language.type_errors()]
    return notes


def _counts_in_file(
    project: Project,
    languages: Sequence[Language],
    functions: Sequence[Function],
    path: Path,
    notes: list[Diagnostic],
) -> dict[FunctionRef, LineCount | None]:
    from gaze.languages.coverage import read_coverage

    files = sorted({function.file for function in functions})
    coverage = read_coverage(path, project.root, files) if files else {}
    counts: dict[FunctionRef, LineCount | None] = {}
    for language in languages:
        known = [f for f in _written_in(language, functions) if f.file in coverage]
        counts |= zip(map(reference, known), language.count_covered(known, coverage), strict=True)
    message = (
        f"{path.name} does not mention this file, so its coverage is unknown. Measure files that "
        "no test loads too (coverage run --source), or leave it out with paths.exclude."
    )
    notes += [
        Diagnostic("not-in-coverage", message, file, unmeasured=True)
        for file in files
        if file not in coverage
    ]
    return counts


def _written_in(language: Language, functions: Sequence[Function]) -> list[Function]:
    return [function for function in functions if function.language == language.name]


def _identity(function: Function) -> str:
    return f"{function.file}:{function.name}"
