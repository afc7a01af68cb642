"""`gaze check --static`: analyse, infer, score, gate. It runs nothing of the project."""

from collections.abc import Iterable, Mapping, Sequence

from gaze.languages.detection import languages_of
from gaze.languages.language import Language
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.finding import FunctionFinding
from gaze.model.inference import Inference
from gaze.model.project import Project
from gaze.model.report import CheckReport
from gaze.model.scope import Selection
from gaze.model.settings import Settings
from gaze.pipeline.subjects import Subjects, find_subjects
from gaze.score.assemble import build_report
from gaze.score.contract import reference
from gaze.score.inferred import InferredVerdicts
from gaze.score.over_specification import over_specification

# These two also decide which doctests count and which syntax can be read.
_ALSO_STATIC = ("run.python", "run.test_args")
_FLAGS = {"run.cache": "--no-cache"}
_NO_TESTS = Diagnostic(
    "no-tests", "found no test that would run, so no effect is checked", unmeasured=True
)


def refuse_run_flags(overridden: Iterable[str], remedy: str) -> None:
    for key in sorted(overridden):
        if key.startswith("run.") and key not in _ALSO_STATIC:
            flag = _FLAGS.get(key, "--" + key.removeprefix("run.").replace("_", "-"))
            raise GazeError(f"{flag} applies only when tests are run; remove it, or {remedy}")


def check_statically(
    project: Project, selection: Selection, sources: Mapping[str, str]
) -> CheckReport:
    languages = languages_of(project)
    subjects = find_subjects(project, languages, selection, sources)
    return inferred_report(subjects, infer(languages, subjects), project.settings)


def infer(languages: Sequence[Language], subjects: Subjects) -> Inference:
    """Functions that were not chosen are mapped too: their promises can clear an assertion."""
    whole = Inference([], [])
    for language in languages:
        part = subjects.of(language)
        if part.chosen:
            inference = language.infer(part.analysed)
            whole.tests += inference.tests
            whole.diagnostics += inference.diagnostics
    if subjects.chosen and all(test.skipped for test in whole.tests):
        whole.diagnostics.append(_NO_TESTS)
    return whole


def inferred_report(subjects: Subjects, inference: Inference, settings: Settings) -> CheckReport:
    verdicts = InferredVerdicts(inference)
    findings = [FunctionFinding(f, None, None, verdicts.findings(f)) for f in subjects.own]
    measured = set(map(reference, subjects.chosen))
    fragile = over_specification(verdicts.observations(subjects.analysed, measured), measured)
    diagnostics = subjects.diagnostics + inference.diagnostics
    return build_report(findings, diagnostics, settings, subjects.scope, fragile)
