"""Finds the test functions that reach each target, and the helpers that they call."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from gaze.fix.python.points import OUTPUT, Routine, read_routine, routines_in
from gaze.fix.writer import Target
from gaze.languages.python.running.reach import Reach
from gaze.languages.python.source import SourceCache

_MOST_FUNCTIONS, _MOST_CASES, _MOST_READ = 14, 6, 60
_CAPTURES = ("capsys", "capfd", "capsysbinary", "capfdbinary")

Cases = list[list[int]]
"""For each of a few test functions, best first, some of its runs."""


def function_name(test: str) -> str:
    return re.split(r"::|\.", test.partition("[")[0])[-1]


class Tests:
    """A test may be inherited from any file, so all functions of one name stand together."""

    def __init__(self, sources: SourceCache, files: Sequence[str], reach: Reach) -> None:
        self._sources, self._reach = sources, reach
        self._files: dict[str, list[str]] = defaultdict(list)
        for file in files:
            raw = (sources.root / file).read_bytes()
            # Lines that end in a lone CR are none to `patch`.
            for name in () if re.search(rb"\r(?!\n)", raw) else {*re.findall(rb"def (\w+)", raw)}:
                self._files[name.decode()].append(file)
        self.runs: dict[str, list[int]] = defaultdict(list)
        for position, test in enumerate(reach.names):
            self.runs[function_name(test)].append(position)
        self._routines: dict[str, list[Routine]] = {}
        self.chosen: dict[str, None] = {}

    def reaching(self, target: Target) -> Cases:
        edit, reach = target.faults[0], self._reach
        scope = reach.scope(edit.file, edit.first_line, edit.last_line)
        tests = scope.reaching or reach.tests_of_file(edit.file)
        hinted = [reach.positions[name] for name in target.tests if name in reach.positions]
        cases: dict[str, list[int]] = defaultdict(list)
        for test in dict.fromkeys((*hinted, *reach.ranked(tests, edit.file, target.function.name))):
            cases[function_name(reach.names[test])].append(test)
        names = [name for name in list(cases)[:_MOST_READ] if self._points_of(name)]
        spoken = re.findall(r"\b(?!__|setter|deleter)\w+", target.function.name.partition("#")[0])
        names.sort(key=lambda n: not any({*spoken[-1:]} & r.words for r in self._routines[n]))
        self.chosen |= dict.fromkeys(names[:_MOST_FUNCTIONS])
        return [cases[name][:_MOST_CASES] for name in names[:_MOST_FUNCTIONS]]

    def _points_of(self, name: str) -> bool:
        return any(each.points for each in self._named(name))

    def _named(self, name: str) -> list[Routine]:
        if name not in self._routines:
            self._routines[name] = [
                read_routine(source, node, name in self.runs)
                for file in self._files.get(name, ())
                if (source := self._sources.get(file))
                for node in routines_in(source)
                if node.name == name
            ]
        return self._routines[name]

    def routines(self) -> list[Routine]:
        tests = [routine for name in self.chosen for routine in self._named(name)]
        called = {word for routine in tests for word in routine.words if word in self._files}
        helpers = (each for name in sorted(called - self.runs.keys()) for each in self._named(name))
        return [routine for routine in (*tests, *helpers) if routine.points]

    def listen_to(self, cases: Iterable[list[int]], is_pytest: bool) -> None:
        """Have these tests read what they printed, at their end."""
        for name in {function_name(self._reach.names[runs[0]]) for runs in cases}:
            for routine in self._named(name):
                own = [each for each in routine.points if each.statement in routine.node.body]
                given = next((each for each in routine.parameters if each in _CAPTURES), None)
                if own and (given or (is_pytest and _can_take_fixture(routine))):
                    own[-1].capture, own[-1].roots[OUTPUT] = given or _CAPTURES[0], 0.2


def _can_take_fixture(routine: Routine) -> bool:
    """A method of a class with a base may be unittest's."""
    classes = (each for each in ast.walk(routine.source.tree) if isinstance(each, ast.ClassDef))
    is_derived = any(each.bases and routine.node in each.body for each in classes)
    given = routine.node.args
    is_plain = not (given.defaults or given.vararg or given.kwarg or given.kwonlyargs)
    return is_plain and not is_derived and not given.posonlyargs
