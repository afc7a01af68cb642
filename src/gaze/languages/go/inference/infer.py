"""From the syntax of a Go project to the effects that each of its tests appears to check."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gaze.languages.go.inference.checks import Check, Checks, Place, output_comment
from gaze.languages.go.inference.graph import Graph, History
from gaze.languages.go.inference.index import Index, Routine, short_name
from gaze.languages.go.inference.summaries import Summary
from gaze.languages.go.inference.values import Traces
from gaze.languages.go.layout import Layout
from gaze.languages.go.source import SourceCache, first_line
from gaze.model.code import Function
from gaze.model.errors import Diagnostic
from gaze.model.inference import Assertion, Credit, FunctionRef, Inference, TestCase
from gaze.model.project import Project

DIRECT, THROUGH_CALLEE, UNWRAPPED = 90, 70, 55
_TEST_NAME = re.compile(r"(Test|Fuzz|Example)(?![a-z])")


def infer(
    project: Project, layout: Layout, sources: SourceCache, functions: Sequence[Function]
) -> Inference:
    return _Reader(Index(layout, sources), functions).read()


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

    def read(self) -> Inference:
        initialisers = [Routine(file.source.root, file) for file in self._index.files]
        for routine in self._index.routines + initialisers:
            if not routine.file.is_test or (routine.declared("receiver") and not _is_test(routine)):
                with self._contained(routine):
                    Summary(self._index, self._graph, routine).summarise()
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
            reaches=frozenset(filter(None, map(self._references.get, checks.ran))),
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
        lines: defaultdict[tuple[FunctionRef, int], set[int]] = defaultdict(set)
        plain = set()
        for trace in check.traces:
            history = ran if trace.history is None else trace.history
            for site in self._graph.sites_behind(trace.fact, history, trace.everything or ran):
                if site.is_sentinel and trace.against_nil:
                    continue
                lines[site.function, site.effect].add(site.line)
                if not trace.unwrapped:
                    plain.add((site.function, site.effect))
        credits = tuple(
            Credit(
                *effect,
                tuple(sorted(lines[effect])),
                UNWRAPPED
                if effect not in plain
                else DIRECT
                if effect[0] in targets
                else THROUGH_CALLEE,
            )
            for effect in sorted(lines)
        )
        reason = None if credits else _unmapped_reason(check)
        return Assertion(*place, check.kind, check.depth, check.names, credits, reason)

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
