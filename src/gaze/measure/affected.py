"""What counts as changed: the edited lines, the code that uses a changed constant, and whatever
a changed test reaches or used to reach."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from gaze.languages.detection import languages_of
from gaze.languages.language import Language
from gaze.measure.impact import Impact
from gaze.measure.runs import TestRuns
from gaze.model.code import Edit, Function
from gaze.model.definition import Definition
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.inference import FunctionRef
from gaze.model.plan import Plan
from gaze.model.progress import SilentProgress
from gaze.model.project import Project
from gaze.project.changes import Span, changes_since
from gaze.project.flags import with_flags
from gaze.score.contract import reference


class Affected:
    """A bad ref is raised at once. The tests are run only when the lines alone do not decide."""

    def __init__(self, project: Project, plan: Plan, ref: str, runs: TestRuns | None) -> None:
        self._project, self._plan, self._runs = project, plan, runs
        self.changes = changes_since(project.root, ref)
        self._doubts: list[Diagnostic] = []

    def touches(self, file: str, first_line: int, last_line: int) -> bool:
        if self.changes.touches(file, first_line, last_line) or self._spans is None:
            return True
        return any(a <= last_line and first_line <= b for a, b in self._spans.get(file, ()))

    def doubts(self) -> list[Diagnostic]:
        return self._doubts if self._spans is None else []

    def require_passing_tests(self) -> None:
        """For a change that leaves nothing to measure, but could have broken the tests."""
        if self._runs and self._plan.runs_tests and self._impact.changes_code:
            suffixes = {path.rpartition(".")[2] for path in self.changes.paths}
            for language in self._runs.languages:
                if {"python": "py"}.get(language.name, language.name) in suffixes:
                    self._runs.suite(language)

    @cached_property
    def _impact(self) -> Impact:
        return Impact(self._project, self.changes)

    @cached_property
    def _spans(self) -> dict[str, list[Span]] | None:
        """None stands for everything."""
        impact = self._impact
        places = [(each.file, each.first_line, each.last_line) for each in impact.users]
        if impact.tests:
            languages = self._runs.languages if self._runs else languages_of(self._project)
            functions = [f for each in languages for f in each.analyze(False).functions]
            reached = self._reached(impact.tests, languages, functions)
            if reached is None:
                return None
            places += [(f.file, f.line, f.end_line) for f in reached]

            def is_reached(code: Definition) -> bool:
                inside = range(code.first_line, code.last_line + 1)
                return any(f.file == code.file and f.line in inside for f in reached)

            if self._plan.faults == "mutants":
                constants = impact.constants_behind(is_reached)
                places += [(each.file, each.first_line, each.last_line) for each in constants]
        spans: dict[str, list[Span]] = {}
        for file, first, last in places:
            spans.setdefault(file, []).append((first, last))
        return spans

    def _reached(
        self, tests: re.Pattern[str], languages: Sequence[Language], functions: Sequence[Function]
    ) -> list[Function] | None:
        runs = self._runs if self._plan.runs_tests else None
        may_infer = not (self._plan.is_proof or self._plan.line_coverage)
        if runs is None and not may_infer and not self._impact.only_adds_tests:
            return self._give_up("this command runs no tests")
        reached = _reach(self._project, languages, functions, tests, runs)
        if self._impact.only_adds_tests:
            return [f for f in functions if reference(f) in reached]
        try:
            before = self._reached_before(tests)
        except GazeError as error:
            cause = str(error).splitlines()[0].rstrip(":.")
            return self._give_up(f"the project could not be measured as it was ({cause})")
        # A function may have moved since, or have been renamed.
        present = set(map(reference, functions))
        gone = [f for f in before if reference(f) not in present]
        reached |= set(map(reference, before))
        traces = {f.name for f in gone} | {f.digest for f in gone}
        return [f for f in functions if reference(f) in reached or {f.name, f.digest} & traces]

    def _reached_before(self, tests: re.Pattern[str]) -> list[Function]:
        from gaze.measure.earlier import earlier_project

        # A change may be there to mend a test.
        skips = not self._project.settings.run.test_command
        lenient = with_flags(self._project, {"run.skip_failing": skips, "run.cache": False})
        with earlier_project(lenient, self.changes) as project:
            languages = languages_of(project)
            functions = [f for each in languages for f in each.analyze(False).functions]
            plan = replace(self._plan, diff=self.changes.base)
            with TestRuns(project, plan, languages, SilentProgress()) as runs:
                reached = _reach(
                    project, languages, functions, tests, runs if plan.runs_tests else None
                )
        has_failures = any(each.code == "skipped-failing" for each in runs.diagnostics)
        if has_failures and self._impact.deletes_tests:
            raise GazeError("some tests fail there, and a deleted one may be among them")
        return [f for f in functions if reference(f) in reached]

    def _give_up(self, cause: str) -> list[Function] | None:
        message = (
            f"a test changed, and what it used to reach is unknown, as {cause}; "
            "so all the code counts as changed"
        )
        self._doubts.append(Diagnostic("all-changed", message))
        return None


def _reach(
    project: Project,
    languages: Iterable[Language],
    functions: Sequence[Function],
    tests: re.Pattern[str],
    runs: TestRuns | None,
) -> set[FunctionRef]:
    """The functions that these tests run, or with no `runs` that they seem to."""
    reached: set[FunctionRef] = set()
    for language in languages:
        own = [function for function in functions if function.language == language.name]
        if runs is None:
            changed = (test for test in language.infer(own).tests if tests.search(test.id))
            reached.update(*(test.reaches for test in changed))
            continue
        suite, matches = runs.suite(language), {}
        for function in own:
            for edit in (Edit(function.file, 0, 0, b"", *span) for span in function.body_lines):
                names = suite.tests_for(edit) if suite.is_reached(edit) else frozenset()
                if names not in matches:
                    # The user's own command is one test, which holds all the others.
                    is_one = bool(names and project.settings.run.test_command)
                    matches[names] = is_one or any(map(tests.search, filter(None, names)))
                if matches[names]:
                    reached.add(reference(function))
    return reached
