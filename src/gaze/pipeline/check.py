"""`gaze check`: analyse, prove, score, gate."""

from collections.abc import Mapping, Sequence

from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite
from gaze.languages.detection import languages_of
from gaze.languages.language import Language
from gaze.model.errors import Diagnostic
from gaze.model.finding import FunctionFinding
from gaze.model.outcome import Job, Outcome
from gaze.model.over_specification import OverSpecification
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.model.scope import Selection
from gaze.pipeline.fragility import prove_over_specification
from gaze.pipeline.proof import needs_inference, probe_jobs, site_findings
from gaze.pipeline.subjects import Subjects, find_subjects
from gaze.pipeline.suites import Suites
from gaze.pipeline.trials import run_trials
from gaze.score.assemble import build_report
from gaze.score.inferred import InferredVerdicts
from gaze.score.over_specification import pooled


def check_project(
    project: Project, selection: Selection, sources: Mapping[str, str], progress: Progress
) -> CheckReport:
    return prove(project, languages_of(project), selection, sources, progress)[1]


def prove(
    project: Project,
    languages: Sequence[Language],
    selection: Selection,
    sources: Mapping[str, str],
    progress: Progress,
) -> tuple[Subjects, CheckReport]:
    findings: list[FunctionFinding] = []
    fragile: list[OverSpecification] = []
    diagnostics: list[Diagnostic] = []
    with WorkerPool(project) as pool:
        suites = Suites(pool, languages, selection, progress)
        subjects = find_subjects(project, languages, selection, sources)
        for language in languages:
            part = subjects.of(language)
            if not part.own:
                continue
            language.prepare(part.own)
            proof = _Proof(pool, language, suites.of(language), progress)
            found = proof.findings(part)
            findings += found
            fragile.append(proof.over_specification(part, found))
            diagnostics += proof.diagnostics + pool.diagnostics
    return subjects, build_report(
        findings,
        subjects.diagnostics + diagnostics,
        project.settings,
        subjects.scope,
        pooled(fragile, overlapping=False),
    )


class _Proof:
    """The probing of one language's functions."""

    def __init__(
        self, pool: WorkerPool, language: Language, suite: Suite, progress: Progress
    ) -> None:
        self._pool = pool
        self._language = language
        self._suite = suite
        self._progress = progress
        self.diagnostics: list[Diagnostic] = []

    def findings(self, subjects: Subjects) -> list[FunctionFinding]:
        functions, language, suite = subjects.own, self._language, self._suite
        unprobed = [function for function in functions if needs_inference(function, suite)]
        # The tests are read while the probes run.
        reading = self._pool.submit(language.infer, unprobed) if unprobed else None
        results = self._run("Breaking effects", probe_jobs(functions))
        inferred = InferredVerdicts(reading.result()) if reading else None
        counts = language.count_lines(functions, suite)
        sites = site_findings(functions, results, suite, inferred)
        findings = []
        for function, count, found in zip(functions, counts, sites, strict=True):
            statements, executed = count or (None, None)
            findings.append(FunctionFinding(function, statements, executed, found))
        return findings

    def over_specification(
        self, subjects: Subjects, findings: Sequence[FunctionFinding]
    ) -> OverSpecification:
        return prove_over_specification(
            subjects,
            findings,
            self._suite,
            lambda jobs: self._run("Finding fragile assertions", jobs),
            asked=self._pool.project.settings.gates.max_over_specification is not None,
        )

    def _run(self, stage: str, jobs: Sequence[Job]) -> list[list[Outcome]]:
        self._progress.start(stage, len(jobs))
        results, notes = run_trials(self._pool, self._language, self._suite, jobs, self._progress)
        self.diagnostics += notes
        return results
