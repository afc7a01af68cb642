"""`gaze check`: analyse, prove, score, gate."""

from collections.abc import Sequence

from gaze.engine.lab import Lab
from gaze.languages.detection import languages_of
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.finding import FunctionFinding
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.pipeline.proof import probe_jobs, site_findings
from gaze.pipeline.selection import select_functions
from gaze.pipeline.trials import run_trials
from gaze.score.assemble import build_report


def check_project(project: Project, names: Sequence[str], progress: Progress) -> CheckReport:
    languages = languages_of(project)
    findings: list[FunctionFinding] = []
    with Lab(project) as lab:
        progress.start("Running the tests")
        # The analysis runs here while the first language's tests run in their own processes.
        first_suite = lab.submit(languages[0].run_suite, lab)
        analyses = [language.analyze(with_probes=True) for language in languages]
        diagnostics: list[Diagnostic] = [d for each in analyses for d in each.diagnostics]
        selected = select_functions([f for each in analyses for f in each.functions], names)
        if not selected:
            raise _no_functions(diagnostics)
        for language in languages:
            functions = [function for function in selected if function.language == language.name]
            language.prepare(functions)
            suite = first_suite.result() if language is languages[0] else language.run_suite(lab)
            jobs = probe_jobs(functions)
            progress.start("Breaking effects", len(jobs))
            results, notes = run_trials(lab, language, suite, jobs, progress)
            diagnostics += notes
            counts = language.count_lines(functions, suite)
            sites = site_findings(functions, results, suite)
            for function, count, found in zip(functions, counts, sites, strict=True):
                statements, executed = count or (None, None)
                findings.append(FunctionFinding(function, statements, executed, found))
    return build_report(findings, diagnostics + lab.diagnostics, project.settings)


def _no_functions(diagnostics: list[Diagnostic]) -> GazeError:
    causes = [f"\n{d.file}:{d.line or 1}: {d.message}" for d in diagnostics if d.unmeasured]
    remedy = "".join(causes) or "; name the sources on the command line or in paths.sources"
    return GazeError(f"found no functions to measure{remedy}")
