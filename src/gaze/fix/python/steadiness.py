"""Runs the changed tests on unbroken code: in the suite, alone, and with other hashes."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from gaze.engine.pool import WorkerPool
from gaze.fix.edits import Draft, Proposal
from gaze.fix.python.reading import function_name
from gaze.fix.scratch import worker_with
from gaze.languages.python.assertion_spans import called_name
from gaze.languages.python.running.messages import Failed, Reply
from gaze.languages.python.running.suite import DrivenSuite
from gaze.languages.python.running.variant import Variant
from gaze.languages.python.source import Source

# With the runs before them, one of two even chances passes for certain once in 256 times.
_MORE_SEEDS = range(3, 9)
_USES_CHANCE = re.compile(r"(?m)^\s*(?:from|import) .*\b(?:random|secrets|uuid|faker)\b")
_SEVERAL_WORDS = re.compile(r"[^\W\d]\w*\W+[^\W\d]")


class Steadiness:
    def __init__(self, pool: WorkerPool, suite: DrivenSuite) -> None:
        self.pool, self.suite = pool, suite
        self._chancy: set[Proposal] = set()
        self._passed: set[frozenset[Proposal]] = set()
        """The proposals of one test function, for each that has passed with just those."""

    def note_chance(self, proposal: Proposal, expected: str, sources: Sequence[Source]) -> None:
        """It gets more runs if its value could be random, or in the order of a set."""
        tests = set(self._positions(proposal.tests))
        if any(_USES_CHANCE.search(source.text) for source in sources):
            self._chancy.add(proposal)
        for source in sources if _SEVERAL_WORDS.search(expected) else ():
            scopes = (self.suite.reach.scope(source.file, n, n) for n in _lines_with_sets(source))
            if any(scope.at_import or scope.reaching & tests for scope in scopes):
                self._chancy.add(proposal)

    def failing(self, draft: Draft) -> set[Proposal]:
        by_tests = defaultdict(set)
        for proposal in draft.proposals:
            by_tests[proposal.tests].add(proposal)
        new = {tests: own for tests, own in by_tests.items() if own not in self._passed}
        if not new:
            return set()
        variant = self._variant(draft.files, 2)
        failing = self._in_suite(variant, draft)
        for tests in filter(None, new):
            failing |= _blamed(draft, variant.run(self._positions(tests)))
        variant.client.stop()
        for seed in _MORE_SEEDS:
            # A test that has a failing assertion comes back without it.
            doubted = (t for t, own in new.items() if own & self._chancy and not own & failing)
            if positions := self._positions(test for tests in doubted for test in tests):
                variant = self._variant(draft.files, seed).cold()
                failing |= _blamed(draft, variant.run(positions))
                variant.client.stop()
        # A failure in a helper cuts other tests short.
        if all(proposal.tests for proposal in failing):
            self._passed.update(frozenset(own) for own in new.values() if not own & failing)
        return failing

    def _in_suite(self, variant: Variant, draft: Draft) -> set[Proposal]:
        reply = variant.run(None)
        if (failing := _blamed(draft, reply)) or reply.passed:
            return failing
        control = self._variant({}, 2)
        usual = {each.name for each in _ends(control.run(None))}
        control.client.stop()
        # A test that was not changed has failed, for what a changed one now leaves behind.
        files = {each.name.partition("::")[0] for each in _ends(reply) if each.name not in usual}
        nearby = {each for each in draft.proposals if each.file in files}
        return nearby or (set(draft.proposals) if files else set())

    def _variant(self, files: Mapping[str, bytes], seed: int) -> Variant:
        worker = worker_with(self.pool, files)
        return self.suite.variant(worker, {"PYTHONHASHSEED": str(seed)}, is_seeded=False)

    def _positions(self, tests: Iterable[str]) -> list[int]:
        return sorted({self.suite.reach.positions[test] for test in tests})


@cache
def _lines_with_sets(source: Source) -> set[int]:
    """But for a set that is only asked whether it holds something."""
    nodes = list(ast.walk(source.tree))
    asked = {each for node in nodes if isinstance(node, ast.Compare) for each in node.comparators}
    return {
        node.lineno
        for node in nodes
        if isinstance(node, ast.Set | ast.SetComp | ast.Call) and node not in asked
        if not isinstance(node, ast.Call) or called_name(node) in ("set", "frozenset", "keys")
    }


def _ends(reply: Reply) -> list[Failed]:
    cut_short = [] if reply.ending == "finished" else [Failed(reply.name, reply.position)]
    return [*reply.failures, *cut_short]


def _blamed(draft: Draft, reply: Reply) -> set[Proposal]:
    blamed = set()
    for failure in _ends(reply):
        name = function_name(failure.name)
        in_test = [p for p in draft.proposals if name in map(function_name, p.tests[:1])]
        in_file = [p for p in draft.proposals if failure.name == p.file]
        blamed.update(draft.at(failure.assertion) or in_test or in_file)
    return blamed
