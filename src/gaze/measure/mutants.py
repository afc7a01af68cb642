"""Measures mutants: makes them, keeps those that were asked for, and judges or counts them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gaze.languages.detection import languages_of, source_files
from gaze.languages.language import Language
from gaze.measure.measurement import Measurement
from gaze.measure.narrowing import Narrowing, suggestion
from gaze.measure.patches import SourceLines
from gaze.measure.runs import TestRuns
from gaze.model.errors import GazeError
from gaze.model.mutant import OPERATORS, Mutant
from gaze.model.mutation_report import Estimate, MutantReport
from gaze.model.outcome import Goal, Job, Outcome
from gaze.model.plan import Plan
from gaze.model.project import Project
from gaze.model.taxonomy import Status
from gaze.score.mutation import build_mutation_report
from gaze.score.notes import ordered_notes

_LISTED_AS_MISSING = Outcome(Status.NOT_COVERED, reason="the coverage file lists it as missing")


def measure_mutants(
    project: Project,
    plan: Plan,
    languages: Sequence[Language],
    narrowing: Narrowing,
    runs: TestRuns,
) -> Measurement:
    lines_of = cache(lambda file: SourceLines(file, (project.root / file).read_bytes()))
    only = None if plan.mutant_ids else narrowing.keeps_file
    made = [language.mutants(_operators(project), only) for language in languages]
    chosen = _with_ids([mutant for each in made for mutant in each.mutants], plan.mutant_ids)
    if plan.functions:
        functions = [f for each in languages for f in each.analyze(with_probes=False).functions]
        named = {(function.file, function.name) for function in narrowing.named(functions)}
        chosen = [mutant for mutant in chosen if (mutant.file, mutant.function) in named]
    if plan.diff is not None:
        chosen = [
            m for m in chosen if narrowing.keeps_lines(m.file, *lines_of(m.file).span(m.edit))
        ]
    notes = narrowing.relevant(note for each in made for note in each.diagnostics)
    missing = _listed_as_missing(project, plan.coverage_file, chosen)
    scope = narrowing.scope([(mutant.id, mutant.id in missing) for mutant in chosen], notes)
    own = [mutant for mutant in chosen if narrowing.in_shard(mutant.id)]
    if not plan.is_proof:
        estimate = Estimate(
            total=len(own),
            files=dict(Counter(sorted(mutant.file for mutant in own))),
            operators=dict(Counter(sorted(mutant.operator for mutant in own))),
            diagnostics=ordered_notes(notes, scope, has_gates=False),
            scope=scope,
        )
        return Measurement(plan, estimate)

    diffs = {mutant.id: lines_of(mutant.file).diff(mutant.edit) for mutant in own}
    outcomes = dict.fromkeys(missing, _LISTED_AS_MISSING)
    for language in languages:
        if mutants := [m for m in own if m.language == language.name and m.id not in missing]:
            sizes = Counter((m.file, m.function) for m in mutants)
            jobs = [
                Job(
                    (m.edit,),
                    Goal.FAILURE,
                    m.function,
                    risk=sizes[m.file, m.function],
                    gap=f"{m.file}:{m.line} {m.function}: a mutant ({m.operator}) survived",
                )
                for m in mutants
            ]
            results = runs.try_faults(language, "Testing mutants", jobs)
            outcomes |= {m.id: result[0] for m, result in zip(mutants, results, strict=True)}
    reports = [_report(mutant, outcomes[mutant.id], diffs[mutant.id]) for mutant in own]
    notes += runs.diagnostics
    return Measurement(plan, build_mutation_report(reports, notes, project.settings.gates, scope))


def patch_of(project: Project, mutant_id: str) -> bytes:
    made = [language.mutants(_operators(project)) for language in languages_of(project)]
    [mutant] = _with_ids([mutant for each in made for mutant in each.mutants], [mutant_id])
    return SourceLines(mutant.file, (project.root / mutant.file).read_bytes()).patch(mutant.edit)


def _operators(project: Project) -> frozenset[str] | None:
    """None stands for all of them."""
    entries = project.settings.mutate.mutagens
    names = [name.strip() for entry in entries for name in entry.split(",")]
    for name in names:
        if name not in OPERATORS:
            remedy = suggestion(name, OPERATORS, f"use some of {', '.join(OPERATORS)}")
            raise GazeError(f"no mutagen is named {name!r}; {remedy}")
    return frozenset(names) or None


def _with_ids(mutants: list[Mutant], ids: Sequence[str]) -> list[Mutant]:
    wanted = set(ids)
    if unknown := wanted - {mutant.id for mutant in mutants}:
        raise GazeError(
            f"no mutant has the id {min(unknown)}; its code may have changed since, or the paths "
            "or mutagens leave it out. Run gaze mutate for the present ids"
        )
    return [mutant for mutant in mutants if not wanted or mutant.id in wanted]


def _listed_as_missing(project: Project, path: Path | None, mutants: Sequence[Mutant]) -> set[str]:
    """The ids of those on lines that the user's coverage file shows unreached."""
    if path is None:
        return set()
    from gaze.languages.coverage import read_coverage

    coverage = read_coverage(path, project.root, source_files(project.files))
    missing = set()
    for mutant in mutants:
        if found := coverage.get(mutant.file):
            lines = {mutant.line, *range(mutant.edit.first_line, mutant.edit.last_line + 1)}
            is_missing = found.missing is None or not found.missing.isdisjoint(lines)
            if found.executed.isdisjoint(lines) and is_missing:
                missing.add(mutant.id)
    return missing


def _report(mutant: Mutant, outcome: Outcome, diff: str) -> MutantReport:
    is_killed = outcome.status is Status.KILLED and outcome.failures
    return MutantReport(
        id=mutant.id,
        language=mutant.language,
        file=mutant.file,
        line=mutant.line,
        function=mutant.function,
        operator=mutant.operator,
        description=mutant.description,
        status=outcome.status,
        killed_by=outcome.failures[0].test if is_killed else None,
        reason=outcome.reason,
        diff=diff,
    )
