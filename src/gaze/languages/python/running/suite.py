"""A pytest suite that has run clean."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from gaze.engine.fingerprints import digest
from gaze.engine.pool import PARALLELISM, WorkerPool
from gaze.engine.suite import Profile, Runner
from gaze.languages.python.running import memory
from gaze.languages.python.running.clean_run import run_clean
from gaze.languages.python.running.client import Client, Setup
from gaze.languages.python.running.messages import Stage
from gaze.languages.python.running.reach import Reach
from gaze.languages.python.running.runners import FastRunner, Knowledge, PlainRunner
from gaze.model.code import Edit
from gaze.model.errors import GazeError
from gaze.model.outcome import Goal

# One test may take this long before it counts as hung: seconds, plus a multiple of the slowest
# test of the clean run. Processor time does not depend on how busy the machine is.
_CPU_SECONDS, _CLOCK_SECONDS, _SLOWDOWN = 1.0, 5.0, 5.0
_MOST_SUGGESTED = 3


class PytestSuite:
    def __init__(self, pool: WorkerPool, setup: Setup) -> None:
        self._pool = pool
        self._setup = setup
        self._clients: dict[int, Client] = {}
        self._runners: dict[int, Runner] = {}
        self._is_plain = pool.project.settings.run.runner == "plain"
        clean = memory.recall(pool, setup)
        if clean is None:
            clean = run_clean(pool, setup, self._client)
            memory.remember(pool, setup, clean)
        if clean.needs_one_worker:
            pool.jobs = 1
        self.record = clean.forward
        self.diagnostics = clean.diagnostics
        setup.precompile = sorted({*setup.layout.tests, *self.record.at_import})
        setup.names = [name for name, _ in self.record.tests]
        setup.inputs = self.record.inputs
        setup.preload = self.record.modules
        self._stage = clean.stage
        self._seconds = clean.seconds
        self._request = structs.replace(
            clean.request,
            total_limit=float(cap) if (cap := pool.project.settings.run.mutation_timeout) else None,
            cpu_limit=_CPU_SECONDS + _SLOWDOWN * clean.slowest_step * PARALLELISM,
            clock_limit=_CLOCK_SECONDS + 2 * _SLOWDOWN * clean.slowest_step,
            collection_limit=_SLOWDOWN * clean.collection_seconds,
        )
        self._reach = Reach(clean.forward, clean.backward, frozenset(clean.needy))

    def _client(self, worker: int) -> Client:
        if worker not in self._clients:
            self._clients[worker] = Client(self._pool.worker(worker), self._setup)
            self._pool.cleanups.callback(self._clients[worker].stop)
        return self._clients[worker]

    def _passes(self, **choice: object) -> bool:
        return (
            self._client(0)
            .ask(self._stage, structs.replace(self._request, total_limit=None, **choice))
            .passed
        )

    def expect(self, edits: Sequence[Edit]) -> None:
        """Python compiles each edit as it comes."""

    def runner(self, worker: int) -> Runner:
        if worker not in self._runners:
            unseen = (
                self.record.spawning if self.record.is_marked else range(len(self.record.tests))
            )
            known = Knowledge(
                self._stage, self._reach, self._request, frozenset(unseen), self._pool.machine
            )
            kind = PlainRunner if self._is_plain else FastRunner
            self._runners[worker] = kind(self._client(worker), known)
        return self._runners[worker]

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        return self.record.executed

    def is_reached(self, edit: Edit) -> bool:
        return self._reach.scope(edit.file, edit.first_line, edit.last_line).is_reached

    def can_reach(self, edit: Edit) -> bool:
        scope = self._reach.scope(edit.file, edit.first_line, edit.last_line)
        return self._is_plain or scope.is_reached or bool(scope.steady)

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        tests = self._reach.scope(file, first_line, last_line).reaching
        ranked = self._reach.ranked(tests, file, function)
        return [self._reach.names[test] for test in ranked[:_MOST_SUGGESTED]]

    def lines_run_at_start(self) -> Mapping[str, frozenset[int]]:
        return self.record.at_import

    def circumstances(self) -> str:
        return digest(
            memory.circumstances(self._pool, self._setup, self.record), sorted(self._request.skip)
        )

    def profile(self) -> Profile:
        # A parameter may be a path.
        tests = [name.partition("[")[0] for name in self._reach.names]
        variables = [name[1:] for name in self.record.inputs if name.startswith("$")]
        return memory.profile(self._setup, tests, variables, self.record.libraries, self._seconds)

    def reach_digest(self, edit: Edit) -> str:
        scope = self._reach.scope(edit.file, edit.first_line, edit.last_line)
        return digest(scope.is_reached, scope.sufficient and sorted(scope.sufficient))

    def confirm_clean(self, killers: set[str]) -> None:
        if not killers:
            return
        positions = self._reach.positions
        tests = tuple(sorted(positions[name] for name in killers if name in positions))
        files = tuple(sorted({self._reach.files[test] for test in tests}))
        if self._stage is Stage.WARM:
            if self._passes(tests=tests):
                return
        elif not self._is_plain and files and all(files) and self._passes(files=files):
            return
        request = structs.replace(self._request, goal=Goal.EVERY, total_limit=None)
        reply = self._client(0).ask(self._stage, request)
        if reply.failures or reply.ending != "finished":
            names = ", ".join(failure.name for failure in reply.failures) or reply.name
            raise GazeError(
                f"{names} passed at the start of this run and failed at its end, with no edit, so "
                "the verdicts cannot be trusted. Mend it, or leave it out with -- --deselect TEST"
            )
