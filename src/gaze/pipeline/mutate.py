"""`gaze mutate`: make mutants, judge them, score, gate."""

from collections import Counter
from collections.abc import Mapping

from gaze.engine.pool import WorkerPool
from gaze.languages.detection import languages_of
from gaze.model.mutant import Mutant
from gaze.model.mutation_report import Estimate, MutantReport, MutationReport
from gaze.model.outcome import Goal, Job, Outcome
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.scope import Selection
from gaze.model.taxonomy import Status
from gaze.pipeline.mutant_choice import MutantChoice, chosen_operators
from gaze.pipeline.narrowing import Narrowing
from gaze.pipeline.suites import Suites
from gaze.pipeline.trials import run_trials
from gaze.score.mutation import build_mutation_report
from gaze.score.notes import ordered_notes

_LISTED_AS_MISSING = Outcome(Status.NOT_COVERED, reason="the coverage file lists it as missing")


def mutate_project(
    project: Project, selection: Selection, sources: Mapping[str, str], progress: Progress
) -> MutationReport:
    chosen_operators(project)  # A mistyped name is refused before any test starts.
    languages = languages_of(project)
    narrowing = Narrowing(project, selection, sources)
    with WorkerPool(project) as pool:
        suites = Suites(pool, languages, selection, progress)
        choice = MutantChoice(project, languages, selection, narrowing)
        diffs = {m.id: choice.lines_of(m.file).diff(m.edit) for m in choice.mutants}
        diagnostics = list(choice.diagnostics)
        outcomes = dict.fromkeys(choice.uncovered, _LISTED_AS_MISSING)
        for language in languages:
            mutants = [
                m for m in choice.mutants if m.language == language.name and m.id not in outcomes
            ]
            if not mutants:
                continue
            suite = suites.of(language)
            jobs = [Job((m.edit,), Goal.FAILURE, m.function) for m in mutants]
            progress.start("Testing mutants", len(jobs))
            results, notes = run_trials(
                pool, language, suite, jobs, progress, rerun=bool(selection.ids)
            )
            diagnostics += notes + pool.diagnostics
            outcomes |= {m.id: result[0] for m, result in zip(mutants, results, strict=True)}
    reports = [_report(mutant, outcomes[mutant.id], diffs[mutant.id]) for mutant in choice.mutants]
    return build_mutation_report(reports, diagnostics, project.settings.gates, choice.scope)


def estimate_project(
    project: Project, selection: Selection, sources: Mapping[str, str]
) -> Estimate:
    narrowing = Narrowing(project, selection, sources)
    choice = MutantChoice(project, languages_of(project), selection, narrowing)
    return Estimate(
        total=len(choice.mutants),
        files=dict(Counter(sorted(mutant.file for mutant in choice.mutants))),
        operators=dict(Counter(sorted(mutant.operator for mutant in choice.mutants))),
        diagnostics=ordered_notes(choice.diagnostics, choice.scope, has_gates=False),
        scope=choice.scope,
    )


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
