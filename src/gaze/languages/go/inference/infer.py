"""From the syntax of a Go project to the effects that each of its tests appears to check."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from gaze.languages.go.effects.variation import Variation, Varies
from gaze.languages.go.inference.checks import Check, Checks, Place, output_comment
from gaze.languages.go.inference.credits import Seen
from gaze.languages.go.inference.graph import Graph, History
from gaze.languages.go.inference.index import Global, Index, Routine, short_name
from gaze.languages.go.inference.summaries import Summary
from gaze.languages.go.inference.values import Traces
from gaze.languages.go.layout import Layout
from gaze.languages.go.outline import Declared, outline
from gaze.languages.go.source import SourceCache, first_line
from gaze.model.code import Function
from gaze.model.errors import Diagnostic
from gaze.model.inference import Assertion, Credit, FunctionRef, Inference, TestCase
from gaze.model.project import Project

DIRECT, THROUGH_CALLEE, UNWRAPPED = 90, 70, 55
_Alike = tuple[FunctionRef, int, bool, tuple[str, ...]]
"""Sites that share a credit: their function, effect, shallowness and parts."""
_TEST_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])")


def infer(
    project: Project, layout: Layout, sources: SourceCache, functions: Sequence[Function]
) -> Inference:
    files, variation = {each.source.file: each for each in outline(layout, sources)}, Variation()

    def varies(value: Node, routine: Routine) -> bool:
        file = files.get(routine.file.source.file)
        return bool(file and variation.of(value, Declared(routine.node, file)) is Varies.SURELY)

    return _Reader(Index(layout, sources), functions).read(varies)


def _is_test(routine: Routine) -> bool:
    if not (routine.file.is_test and _TEST_NAME.match(routine.name)) or routine.name == "TestMain":
        return False
    if routine.name.startswith("Example"):
        return output_comment(routine) is not None
    return len(routine.declared("parameters")) + len(routine.declared("receiver")) == 1


class _Reader:
    def __init__(self, index: Index, functions: Sequence[Function]) -> None:
        self._index, self._graph = index, Graph(functions)
        self._diagnostics: list[Diagnostic] = []
        by_line = {(one.file, one.line): FunctionRef(one.file, one.name) for one in functions}
        self._references: dict[object, FunctionRef] = {
            routine: by_line[place]
            for routine in index.routines
            if (place := (routine.file.source.file, first_line(routine.node))) in by_line
        }
        self._held: defaultdict[object, list[FunctionRef]] = defaultdict(list)
        """The functions in each package variable's value."""
        for one in functions:
            name = one.name.partition("#")[0].partition(".")[0]
            if isinstance(variable := index.members.get((one.package, name)), Global):
                self._held[variable].append(FunctionRef(one.file, one.name))

    def read(self, varies: Callable[[Node, Routine], bool]) -> Inference:
        initialisers = [Routine(file.source.root, file) for file in self._index.files]
        for routine in self._index.routines + initialisers:
            if not routine.file.is_test or (routine.declared("receiver") and not _is_test(routine)):
                with self._contained(routine):
                    Summary(self._index, self._graph, routine, varies).summarise()
        tests = [self._test_case(test) for test in self._index.routines if _is_test(test)]
        return Inference(tests, self._diagnostics)

    @contextmanager
    def _contained(self, routine: Routine) -> Iterator[None]:
        """Code that is broken or too deep costs its own credits, never the command."""
        try:
            yield
        except Exception as error:
            message = (
                f"Could not follow the values in {routine.name or 'this file'} "
                f"({type(error).__name__}), so inferred verdicts may miss what it checks. "
                "Run gaze check without --static for proof."
            )
            place = routine.file.source.file, first_line(routine.node)
            self._diagnostics.append(Diagnostic("not-followed", message, *place))

    def _test_case(self, test: Routine) -> TestCase:
        checks, name, set_up = Checks(self._index, self._graph, test), test.name, []
        for _, suite in test.declared("receiver"):
            name = f"{short_name(suite)}/{name}"
            for step in ("SetupSuite", "SetupTest"):
                set_up += self._index.methods(suite, step)
        with self._contained(test):
            checks.follow(set_up)
        targets = self._targets(test, checks.called)
        assertions = [
            self._assertion(place, check, checks.ran, targets)
            for place, check in sorted(checks.found.items())
        ]
        credited = {(one.function, one.effect) for found in assertions for one in found.credits}
        return TestCase(
            id=f"{test.file.source.file}::{name}",
            name=name,
            file=test.file.source.file,
            line=first_line(test.node),
            skipped=checks.skipped and not assertions,
            targets=targets,
            reaches=frozenset(filter(None, map(self._references.get, checks.ran))).union(
                *(self._held.get(variable, ()) for variable in checks.globals)
            ),
            assertions=tuple(assertions),
            discarded=tuple(
                credit
                for credit in self._discarded(checks.dropped, targets)
                if (credit.function, credit.effect) not in credited
            ),
        )

    def _targets(self, test: Routine, called: list[Routine]) -> tuple[FunctionRef, ...]:
        """The test's name only orders them: it earns no credit."""
        counts, title = Counter(called), test.name.lower()

        def likelihood(routine: Routine) -> tuple[int, int]:
            return len(routine.name) * (routine.name.lower() in title), counts[routine]

        ranked = sorted(counts, key=likelihood, reverse=True)
        return tuple(filter(None, map(self._references.get, ranked)))

    def _assertion(
        self, place: Place, check: Check, ran: History, targets: tuple[FunctionRef, ...]
    ) -> Assertion:
        seen = Seen(self._graph, check.traces, ran)
        plain = {(site.function, site.effect) for site in seen.plain}
        lines: defaultdict[_Alike, set[int]] = defaultdict(set)
        for site, is_shallow, parts in seen.parts():
            lines[site.function, site.effect, is_shallow, tuple(sorted(parts or ()))].add(site.line)
        credits = []
        for (function, effect, is_shallow, names), found in sorted(lines.items()):
            confidence = DIRECT if function in targets else THROUGH_CALLEE
            confidence = confidence if (function, effect) in plain else UNWRAPPED
            parts = frozenset(names) or None
            credits.append(
                Credit(function, effect, tuple(sorted(found)), confidence, is_shallow, parts)
            )
        reason = None if credits else _unmapped_reason(check)
        return Assertion(*place, check.kind, check.depth, check.names, tuple(credits), reason)

    def _discarded(self, dropped: Traces, targets: tuple[FunctionRef, ...]) -> list[Credit]:
        lines: defaultdict[tuple[FunctionRef, int], set[int]] = defaultdict(set)
        for result in (trace.fact for trace in dropped if trace.fact[0] == "result"):
            for fact in self._graph.depends.get(result, ()):
                for site in self._graph.sites.get(fact, ()) if fact[0] == "return" else ():
                    if site.function in targets:
                        lines[site.function, site.effect].add(site.line)
        return [Credit(*effect, tuple(sorted(lines[effect])), DIRECT) for effect in sorted(lines)]


def _unmapped_reason(check: Check) -> str:
    if check.is_circular:
        return "it compares a value with itself"
    if any(trace.fact[0] == "success" for trace in check.traces):
        return "it only requires that there is no error"
    return "no effect of the measured code flows into it"
