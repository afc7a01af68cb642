"""Python's `Writer`."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from queue import SimpleQueue

from gaze.engine.observation import VOID
from gaze.engine.pace import UNTRIED
from gaze.fix.edits import Draft, Proposal
from gaze.fix.python import circumstances
from gaze.fix.python.choice import Need, choose, key
from gaze.fix.python.conditions import Condition
from gaze.fix.python.observer import Observer, Station, phrases_in
from gaze.fix.python.points import ERROR, Point, Routine, expects_warning, routines_in
from gaze.fix.python.proposals import proposals_for
from gaze.fix.python.reading import Cases, Tests
from gaze.fix.python.rewriting import cost_of_rewriting
from gaze.fix.python.search import UNSEEN, Search
from gaze.fix.python.steadiness import Steadiness
from gaze.fix.python.style import line_length
from gaze.fix.writer import FixRuns, Proposals, Target
from gaze.languages.language import Language
from gaze.languages.python.interpreter import find_interpreter
from gaze.languages.python.language import Python
from gaze.languages.python.running.suite import DrivenSuite
from gaze.languages.python.source import SourceCache
from gaze.model.outcome import Goal, Job
from gaze.model.progress import Progress
from gaze.model.project import Project
from gaze.model.taxonomy import EffectType

_NOT_DRIVEN = "gaze fix cannot choose among the tests of this test command"
_NO_FUNCTION = "no test function reaches it with a statement to check; write a test for it"
_ANSWERS = {EffectType.RETURN_VALUE, EffectType.ERROR_RETURN, EffectType.ERROR_SIGNAL}
_TARGETS_A_WORKER = 12


class PythonWriter:
    def __init__(
        self, project: Project, language: Language, runs: FixRuns, progress: Progress
    ) -> None:
        assert isinstance(language, Python)
        self._project, self._language, self._progress = project, language, progress
        self._runs, self._suite, self._pool = runs, runs.suite(language), runs.pool
        self._sources = SourceCache(project.root, find_interpreter(project))
        self._steadiness: Steadiness | None = None

    def propose(self, targets: Sequence[Target]) -> Proposals:
        suite, layout = self._suite, self._language.layout
        if not isinstance(suite, DrivenSuite):
            return Proposals([], dict.fromkeys(targets, _NOT_DRIVEN))
        self._pool.admit_servers(suite.servers)
        self._progress.start("Looking at what the tests can see")
        tests = Tests(self._sources, layout.tests, suite.reach)
        cases = {target: some for target in targets if (some := tests.reaching(target))}
        found = Proposals([], {target: _NO_FUNCTION for target in targets if target not in cases})
        if not cases:
            return found
        printing = (runs for t, own in cases.items() if self._may_print(t) for runs in own)
        tests.listen_to(printing, is_pytest="::" in suite.reach.names[0])
        observer = Observer(self._pool, suite, tests.routines())
        station = self._find_conditions(observer, tests, targets)
        needs = dict(self._searched(observer, station, cases))
        needs |= dict.fromkeys(self._needing_more(needs), UNSEEN)
        found.reasons |= {target: need for target, need in needs.items() if isinstance(need, str)}
        chosen = choose([need for target in cases if isinstance(need := needs[target], Need)])

        def tests_of(routine: Routine) -> tuple[str, ...]:
            return tuple(suite.reach.names[test] for test in tests.runs.get(routine.node.name, ()))

        chosen = sorted({*chosen, *_narrowings(chosen, observer)}, key=key)
        width = line_length(self._project.root)
        self._steadiness = Steadiness(self._pool, suite)
        for proposal, condition in proposals_for(chosen, observer.in_test_case, tests_of, width):
            found.proposals.append(proposal)
            files = {t.function.file for t, need in needs.items() if _is_caught_by(need, condition)}
            sources = [*filter(None, map(self._sources.get, {*files, proposal.file}))]
            self._steadiness.note_chance(proposal, condition.expected, sources)
        return found

    def failing(self, draft: Draft) -> Collection[Proposal]:
        assert self._steadiness
        return self._steadiness.failing(draft)

    def _find_conditions(
        self, observer: Observer, tests: Tests, targets: Sequence[Target]
    ) -> Station:
        pool, layout, root = self._pool, self._language.layout, self._project.root
        runs = [test for name in tests.chosen for test in tests.runs[name]]
        first, second = observer.station(), observer.station(circumstances.later())
        starting = [pool.submit(each.variant.start) for each in (first, second)[: pool.jobs]]
        functions = self._language.analyze(with_probes=False).functions
        queries = {f.name for f in functions if _is_query({each.type for each in f.effects})}
        phrases = [each for t in targets for node in self._nodes(t) for each in phrases_in(node)]
        for start in starting:
            start.result()
        observer.discover(first, runs, queries, list(dict.fromkeys(phrases)))
        pinned = circumstances.Circumstances(root, pool.folder)
        text_of = cache(lambda routine: routine.source.segment(routine.node))
        observer.drop(
            {c for c in observer.every() if pinned.show_in(_literals(c), text_of(c.point.routine))}
        )
        for each in observer.every():
            each.cost += cost_of_rewriting(each)
        observer.confirm(second, runs, is_required=True, reverse=True)
        second.variant.client.stop()
        # With another address in a variable, only the guard keeps the tests from another server.
        texts = ((root / file).read_bytes() for file in (*layout.sources, *layout.tests))
        is_guarded = pool.is_watched and pool.confined
        for variables in circumstances.other_environments(texts) if is_guarded else ():
            other = observer.station(variables)
            observer.confirm(other, runs, is_required=False)
            other.variant.client.stop()
        narrowable = {each.point for each in observer.every() if each.is_narrowing}
        observer.drop({c for c in observer.every() if not _can_be_written(c, narrowable)})
        return first

    def _searched(
        self, observer: Observer, first: Station, cases: Mapping[Target, Cases]
    ) -> Iterator[tuple[Target, Need | str]]:
        self._progress.start("Trying assertions", len(cases))
        workers = min(self._pool.jobs, 1 + len(cases) // _TARGETS_A_WORKER)
        waiting: SimpleQueue[Target | None] = SimpleQueue()
        for target in (*cases, *[None] * workers):
            waiting.put(target)

        def work(station: Station) -> dict[Target, Need | str]:
            found: dict[Target, Need | str] = {}
            search = Search(observer, station)
            for target in iter(waiting.get, None):
                has_time = self._runs.has_time_for_a_target()
                found[target] = search.need_of(target, cases[target]) if has_time else UNTRIED[0]
                self._progress.advance()
            station.variant.client.stop()
            return found

        stations = [first, *(observer.station() for _ in range(1, workers))]
        for share in [self._pool.submit(work, station) for station in stations]:
            yield from share.result().items()

    def _needing_more(self, needs: Mapping[Target, Need | str]) -> Iterator[Target]:
        """Those for which it will not do to catch a blunt break. The check has looked already."""
        blunt = [t for t, n in needs.items() if isinstance(n, Need) and n.is_of_blunt_break]
        jobs = {
            target: Job((observer,), Goal.OBSERVATION, target.function.name, test=target.tests[0])
            for target in blunt
            if target.tests and target.part and target.part.breaks
            if (observer := target.part.breaks.observer)
        }
        results = self._runs.try_faults(self._language, "Trying assertions", [*jobs.values()])
        if self._runs.is_interrupted:
            raise KeyboardInterrupt
        observed = {target: each.observed for target, (each,) in zip(jobs, results, strict=True)}
        for target in blunt:
            seen = observed.get(target)
            yield from [target] * (not (seen and (seen.varies or seen.kind == VOID)))

    def _nodes(self, target: Target) -> Iterator[ast.AST]:
        source, line = self._sources.get(target.function.file), target.function.line
        for node in routines_in(source) if source else ():
            yield from [node] * (node.lineno <= line <= (node.end_lineno or 0))

    def _may_print(self, target: Target) -> bool:
        if target.effect:
            return target.effect.type in (EffectType.STDOUT_WRITE, EffectType.STDERR_WRITE)
        return any("print(" in ast.unparse(node) for node in self._nodes(target))


def _is_query(effects: set[EffectType]) -> bool:
    return EffectType.RETURN_VALUE in effects and effects <= _ANSWERS


def _is_caught_by(need: Need | str, condition: Condition) -> bool:
    return isinstance(need, Need) and any(condition in each for each in need.catchers)


def _literals(condition: Condition) -> str:
    keys = re.findall(r"'.*?'", condition.subject)
    return " ".join(keys if condition.relation == "long" else [*keys, condition.expected])


def _can_be_written(condition: Condition, narrowable: Collection[Point]) -> bool:
    """An exception has a name only in a `with` that expects it. Warnings need none."""
    point = condition.point
    if ERROR not in condition.operands or condition.is_narrowing:
        return True
    is_nameless = isinstance(point.statement, ast.Expr) or expects_warning(point.expectation)
    is_expected = point in narrowable or not point.swallows
    return is_expected and not is_nameless and condition.subject != ERROR


def _narrowings(chosen: Sequence[Condition], observer: Observer) -> Iterator[Condition]:
    """To look at an exception that is swallowed, the test must first expect it."""
    narrowed = {each.point for each in chosen if each.is_narrowing}
    for point in {c.point for c in chosen if ERROR in c.operands and c.point.swallows} - narrowed:
        yield min((c for c in observer.every() if c.point is point and c.is_narrowing), key=key)
