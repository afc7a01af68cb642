"""From a project to its proved fixes."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from gaze.fix.edits import encoded
from gaze.fix.proof import Prover
from gaze.fix.result import Result
from gaze.fix.stored import keep_fixes
from gaze.fix.targets import Gaps, Survivors
from gaze.fix.writer import FixRuns, Writer
from gaze.languages.detection import languages_of
from gaze.measure import measure
from gaze.measure.stored import source_digests
from gaze.model.errors import GazeError
from gaze.model.plan import Plan
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.project.secrets import hide_secrets
from gaze.score.gates import without_gates_not_applied

_WRITERS = {"python": "gaze.fix.python", "go": "gaze.fix.go"}
"""By language, the package that has its `writer`."""
# Of a budget. What is begun is always proved, which takes about the rest.
_SHARE_FOR_MEASURING, _LEAST_SHARE_FOR_TRYING, _SHARE_BEFORE_PROOF = 0.4, 0.1, 0.7


def find_fixes(project: Project, plan: Plan, progress: Progress) -> Result:
    """Raises `GazeError` when it cannot measure."""
    seconds = plan.budget or math.inf
    deadline = time.monotonic() + _SHARE_BEFORE_PROOF * seconds
    sources = source_digests(project.root, project.files)
    budget = plan.budget and _SHARE_FOR_MEASURING * plan.budget
    measurement = measure(project, replace(plan, budget=budget), progress)
    languages = languages_of(project)
    is_of_mutants = plan.faults == "mutants"
    found = Survivors(measurement.mutation, languages) if is_of_mutants else Gaps(measurement)
    notes = without_gates_not_applied(measurement.report.diagnostics)
    result = Result(found, {}, {}, {}, notes)
    hide = hide_secrets(project.settings)
    # The targets are chosen, and with a diff the tests would start late.
    plan = replace(plan, diff=None, budget=None)
    for language in languages:
        every = (target for opening in found.openings for target in opening.targets)
        targets = [target for target in every if target.function.language == language.name]
        if not targets or language.name not in _WRITERS:
            result.reasons |= dict.fromkeys(targets, "gaze fix writes no tests in its language")
            continue
        try:
            with FixRuns(project, plan, [language], progress) as runs:
                runs.deadline = deadline
                runs.least_seconds = _LEAST_SHARE_FOR_TRYING * seconds
                make = import_module(_WRITERS[language.name]).writer
                writer: Writer = make(project, language, runs, progress)
                proposed = writer.propose(targets)
                result.reasons |= {t: hide(reason) for t, reason in proposed.reasons.items()}
                if proposals := [
                    each
                    for each in proposed.proposals
                    if _is_plain_file(project, each.file)
                    if not any(_adds_secret(project, each.file, e.text, hide) for e in each.edits)
                ]:
                    hopeful = [target for target in targets if target not in proposed.reasons]
                    prover = Prover(project, plan, language.name, writer, found.checked, progress)
                    proved = prover.prove(proposals, hopeful)
                    result.originals |= proved.originals
                    result.closes |= proved.closes
        except GazeError as error:
            error.args = (hide(str(error)),)
            raise
    keep_fixes(project, sources, result)
    return result


def _is_plain_file(project: Project, file: str) -> bool:
    """Through a link, an edit would land in another file."""
    return (project.root / file).resolve() == project.root / file


def _adds_secret(project: Project, file: str, text: str, hide: Callable[[str], str]) -> bool:
    lines = (line for line in text.splitlines() if hide(line) != line)
    return any(encoded(line) not in (project.root / file).read_bytes() for line in lines)
