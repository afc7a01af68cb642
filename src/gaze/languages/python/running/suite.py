"""A pytest or unittest suite that has run clean, and whose tests Gaze can run one by one."""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import structs

from gaze.engine.inputs import ALL_VARIABLES, Syntax
from gaze.engine.pool import PARALLELISM, Worker, WorkerPool
from gaze.engine.suite import Profile, Runner
from gaze.languages.python.running import memory
from gaze.languages.python.running.client import Client, Setup
from gaze.languages.python.running.directness import Directness
from gaze.languages.python.running.reach import Reach
from gaze.languages.python.running.runners import FastRunner, Knowledge, PlainRunner
from gaze.languages.python.running.variant import Variant
from gaze.languages.python.source import SourceCache
from gaze.model.code import Edit

# One test may take this long before it counts as hung: seconds, plus a multiple of the slowest
# test of the clean run. Processor time does not depend on how busy the machine is.
_CPU_SECONDS, _CLOCK_SECONDS, _SLOWDOWN = 1.0, 5.0, 5.0
_MOST_SUGGESTED = 3


class DrivenSuite:
    def __init__(self, pool: WorkerPool, setup: Setup, syntax: Syntax) -> None:
        self._pool = pool
        self._setup = setup
        self._clients: dict[int, Client] = {}
        self._runners: dict[int, Runner] = {}
        self._directness = Directness(SourceCache(pool.project.root))
        self._is_plain = pool.project.settings.run.runner == "plain"
        clean, self.inputs, self.needs = memory.clean_run(pool, setup, syntax, self._client)
        self.servers, self.unsteady = clean.servers, clean.unsteady
        if self.servers:
            pool.last_words.callback(self._client(0).let_finish)
        setup.dropped = clean.dropped
        pool.mind_fixed_port(clean.needs_one_worker)
        self.record = clean.forward
        self.diagnostics = clean.diagnostics
        setup.precompile = sorted({*setup.layout.tests, *self.record.at_import})
        setup.names = [name for name, _ in self.record.tests]
        setup.preload = self.record.modules
        self._stage = clean.stage
        self._clean = clean
        factor = pool.project.settings.run.timeout_factor
        self._request = structs.replace(
            clean.request,
            total_limit=float(cap) if (cap := pool.project.settings.run.mutation_timeout) else None,
            cpu_limit=factor * (_CPU_SECONDS + _SLOWDOWN * clean.slowest_step * PARALLELISM),
            clock_limit=factor * (_CLOCK_SECONDS + 2 * _SLOWDOWN * clean.slowest_step),
            collection_limit=_SLOWDOWN * clean.collection_seconds,
        )
        self.reach = Reach(clean.forward, clean.backward, frozenset(clean.order_dependent))
        setup.positions = self.reach.positions
        self._left_out = frozenset(map(setup.hide, clean.request.skip))
        self._names_of = cache(self._names)

    def _client(self, worker: int) -> Client:
        if worker not in self._clients:
            self._clients[worker] = Client(self._pool.worker(worker), self._setup)
            self._pool.last_words.callback(self._clients[worker].let_clean_up)
            self._pool.cleanups.callback(self._clients[worker].stop)
        return self._clients[worker]

    def expect(self, edits: Sequence[Edit]) -> None:
        """Python compiles each edit as it comes."""

    def runner(self, worker: int) -> Runner:
        if worker not in self._runners:
            known = Knowledge(
                self._stage,
                self.reach,
                self._request,
                self.inputs,
                self.needs,
                self._setup.hide,
                self._pool.machine,
                self._clean.test_seconds,
            )
            kind = PlainRunner if self._is_plain else FastRunner
            self._runners[worker] = kind(self._client(worker), known)
        return self._runners[worker]

    def variant(self, worker: Worker, variables: Mapping[str, str], is_seeded: bool) -> Variant:
        """The same tests on a worker of their own, whose files may differ."""
        dropped = self._setup.dropped | (set() if is_seeded else {"seeds"})
        client = Client(worker, structs.replace(self._setup, variables=variables, dropped=dropped))
        self._pool.cleanups.callback(client.stop)
        return Variant(client, self._stage, self._request, self.reach, self._pool.machine)

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        return self.record.executed

    def is_reached(self, edit: Edit) -> bool:
        return self.reach.scope(edit.file, edit.first_line, edit.last_line).is_reached

    def tests_for(self, edit: Edit) -> frozenset[str]:
        scope = self.reach.scope(edit.file, edit.first_line, edit.last_line)
        return self._names_of(None if self._is_plain else scope.sufficient)

    def _names(self, tests: frozenset[int] | None) -> frozenset[str]:
        names = self.reach.names
        return frozenset(names if tests is None else map(names.__getitem__, tests)) - self._left_out

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        tests = self.reach.scope(file, first_line, last_line).reaching
        ranked = [self.reach.names[test] for test in self.reach.ranked(tests, file, function)]
        ranked.sort(key=lambda test: not self._directness.names(test, function))
        return ranked[:_MOST_SUGGESTED]

    def profile(self) -> Profile:
        from gaze.languages.python.running.traits import profile

        # A parameter may be a path.
        tests = [name.partition("[")[0] for name in self.reach.names]
        needs = self._clean.shared.union(*self._clean.forward_needs.values())
        variables = [name[1:] for name in needs if isinstance(name, str) and name.startswith("$")]
        variables = list(os.environ) if ALL_VARIABLES in needs else variables
        return profile(
            self._setup.python, tests, variables, self.record.libraries, self._clean.seconds
        )
