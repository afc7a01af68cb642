"""`gaze check`: analyse, prove, score, gate."""

from collections.abc import Mapping

from gaze.engine.lab import Lab
from gaze.languages.detection import languages_of
from gaze.model.code import Function
from gaze.model.errors import GazeError
from gaze.model.finding import FunctionFinding
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.model.scope import Selection
from gaze.pipeline.narrowing import Narrowing
from gaze.pipeline.proof import probe_jobs, site_findings
from gaze.pipeline.selection import select_functions
from gaze.pipeline.suites import Suites
from gaze.pipeline.trials import run_trials
from gaze.score.assemble import build_report


def check_project(
    project: Project, selection: Selection, sources: Mapping[str, str], progress: Progress
) -> CheckReport:
    settings = project.settings
    languages = languages_of(project)
    narrowing = Narrowing(project, selection, sources)
    findings: list[FunctionFinding] = []
    with Lab(project) as lab:
        suites = Suites(lab, languages, selection, progress)
        analyses = [language.analyze(with_probes=True) for language in languages]
        diagnostics = narrowing.relevant(d for each in analyses for d in each.diagnostics)
        named = select_functions([f for a in analyses for f in a.functions], selection.functions)
        chosen = [f for f in named if narrowing.keeps_lines(f.file, f.line, f.end_line)]
        scope = narrowing.scope(
            [(_identity(f), settings.scoring, settings.classification.thresholds) for f in chosen],
            diagnostics,
        )
        if not chosen and not scope.nothing_changed:
            raise GazeError(
                "found no functions to measure; "
                "name the sources on the command line or in paths.sources"
            )
        own = [function for function in chosen if narrowing.in_shard(_identity(function))]
        for language in languages:
            functions = [function for function in own if function.language == language.name]
            if not functions:
                continue
            language.prepare(functions)
            suite = suites.of(language)
            jobs = probe_jobs(functions)
            progress.start("Breaking effects", len(jobs))
            results, notes = run_trials(lab, language, suite, jobs, progress)
            diagnostics += notes + lab.diagnostics
            counts = language.count_lines(functions, suite)
            sites = site_findings(functions, results, suite)
            for function, count, found in zip(functions, counts, sites, strict=True):
                statements, executed = count or (None, None)
                findings.append(FunctionFinding(function, statements, executed, found))
    return build_report(findings, diagnostics, settings, scope)


def _identity(function: Function) -> str:
    return f"{function.file}:{function.name}"
