"""Lets a baseline of format 1 pass on unchanged code, though today's Gaze finds more in it."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from gaze.measure.runs import TestRuns
from gaze.model.baseline import Entry
from gaze.model.comparison import Change, Delta
from gaze.model.errors import GazeError
from gaze.model.plan import Plan
from gaze.model.project import Project
from gaze.model.report import FunctionReport
from gaze.model.taxonomy import Evidence, Verdict
from gaze.project.git import Git
from gaze.score.entries import effect_key, is_caught

if TYPE_CHECKING:
    from gaze.measure.affected import Affected


class Format1:
    def __init__(self, project: Project, plan: Plan, runs: TestRuns | None, path: Path) -> None:
        self._project, self._plan, self._runs, self._path = project, plan, runs, path

    def excused(self, delta: Delta, function: FunctionReport) -> Delta:
        """It lacks the function literals in Go's package variables, new or not."""
        if delta.status is not Change.NEW_VIOLATION or function.language != "go":
            return delta
        line = (self._project.root / function.file).read_bytes().split(b"\n")[function.line - 1]
        is_declared = line.startswith(b"func ")
        return delta if is_declared else structs.replace(delta, status=Change.NEW, causes=())

    def comparable(self, entry: Entry | None, function: FunctionReport) -> Entry | None:
        """Its checks were proved by other breaks than today's, which a few assertions miss.

        So in an unedited function, a loss must also show in git's history or in the tests' syntax.
        """
        if not (entry and entry.proved and self._plan.is_proof and entry.digest == function.digest):
            return entry
        doubtful = {
            effect_key(effect)
            for effect in function.effects
            if not is_caught(effect) and effect.verdict is not Verdict.NOT_RUN
        }.intersection(entry.proved.checked)
        if not doubtful or (
            self._since and self._since.touches(function.file, function.line, function.end_line)
        ):
            return entry
        credited = self._credited.get((function.file, function.name), set())
        kept = tuple(key for key in entry.proved.checked if key not in doubtful & credited)
        return structs.replace(entry, proved=structs.replace(entry.proved, checked=kept))

    @cached_property
    def _since(self) -> "Affected | None":
        """What changed after the baseline was committed."""
        from gaze.measure.affected import Affected

        try:
            path = os.path.relpath(self._path, self._project.root)
            commit = Git(self._project.root).answer("rev-list", "-1", "HEAD", "--", path)
            return Affected(self._project, self._plan, commit, self._runs) if commit else None
        except GazeError:
            return None

    @cached_property
    def _credited(self) -> dict[tuple[str, str], set[str]]:
        from gaze.measure import measure

        plan = Plan(command="check", evidence=Evidence.INFERRED, functions=self._plan.functions)
        report = measure(structs.replace(self._project, overridden=frozenset()), plan).check
        return {
            (function.file, function.name): set(
                map(effect_key, filter(is_caught, function.effects))
            )
            for function in report.functions
        }
