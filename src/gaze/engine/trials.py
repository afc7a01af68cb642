"""Gets the outcome of each edit: from stored trials where they hold, and by running the rest."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import takewhile

from gaze.engine.confirmation import Results, Task
from gaze.engine.evidence import Evidence, Recalled
from gaze.engine.pace import Pace
from gaze.engine.pool import WorkerPool
from gaze.engine.schedule import Executor, run_locally
from gaze.engine.suite import Order, Suite
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Ending, Goal, Job, Outcome, Trial
from gaze.model.taxonomy import Status

_MOST_ROUNDS = 10


def run_trials(
    pool: WorkerPool,
    language: str,
    suite: Suite,
    jobs: Sequence[Job],
    pace: Pace,
    rerun: bool = False,
    executor: Executor | None = None,
) -> tuple[list[list[Outcome]], list[Diagnostic]]:
    """The outcomes of each job. With `rerun`, stored trials are replaced and not reused."""
    pool.admit_servers(suite.servers)
    # What a server holds, or what is read where the system cannot watch, may change unseen.
    is_reusable = pool.is_watched and not suite.servers
    evidence = Evidence(pool.store, language, suite, is_reusable) if pool.store.is_kept else None
    pool.store.forget_catches(suite.unsteady)
    open_jobs = _OpenJobs(suite, jobs, evidence)
    tasks = open_jobs.recalled(rerun)
    pace.progress.advance(len(jobs) - len(tasks))
    pace.begin(suite, tasks, pool.jobs, is_closing=any(job.test for job in jobs))
    for round_ in range(_MOST_ROUNDS):
        if not tasks or pace.is_over():
            pace.untried += open_jobs.give_up(tasks, pace.reason)
            return open_jobs.outcomes, [*suite.diagnostics, *open_jobs.diagnostics()]
        try:
            arrivals: Iterator[Results]
            if executor:
                arrivals = takewhile(
                    lambda _: not pace.is_over(), executor.run(language, suite, tasks)
                )
            else:
                arrivals = run_locally(pool, suite, tasks, pace.is_over)
            for results in arrivals:
                pool.store.forget_catches(results.unsteady)
                for gap in open_jobs.enter(results):
                    pace.progress.found(gap)
                pace.progress.advance(0 if round_ else len(results.trials))
        except KeyboardInterrupt:
            pace.is_interrupted = True
        # A cluster is still at work on what it was given.
        pace.is_spent |= bool(executor) and pace.is_over()
        tasks = open_jobs.reopened()
    raise GazeError(
        f"more and more tests fail now and then with no edit, such as {min(open_jobs.unsteady)}; "
        "mend them, or whatever they share"
    )


class _OpenError(Exception):
    """The stored trials do not decide an edit."""


class _OpenJobs:
    """Which jobs are decided, and what is left to do of the others."""

    def __init__(self, suite: Suite, jobs: Sequence[Job], evidence: Evidence | None) -> None:
        self.outcomes: list[list[Outcome]] = [[] for _ in jobs]
        self.unsteady = set(suite.unsteady)
        self._suite = suite
        self._jobs = jobs
        self._evidence = evidence
        self._known: dict[int, list[list[Trial]]] = {}
        """For each open job, the trials of each edit that still hold."""
        self._witnesses: dict[int, set[str]] = {}
        self._excluded: frozenset[str] = frozenset()

    def recalled(self, rerun: bool) -> list[Task]:
        tasks = []
        for number, job in enumerate(self._jobs):
            recall = cache(partial(self._recall, job, rerun))
            try:
                self._decide(number, partial(self._complete, job, recall))
            except _OpenError:
                tasks.append(self._task(number, list(map(recall, range(len(job.edits))))))
        return tasks

    def _recall(self, job: Job, rerun: bool, position: int) -> Recalled:
        if not self._evidence:
            return Recalled([], None)
        trials, witness = self._evidence.recall(job, position)
        return Recalled([] if rerun else [t for t in trials if job.test in (None, t.test)], witness)

    def _complete(self, job: Job, recall: Callable[[int], Recalled], position: int) -> list[Trial]:
        trials = recall(position).trials
        if any(trial.settles(job.goal_of(position)) for trial in trials):
            return trials
        if {trial.test for trial in trials} >= self._tests_for(job, job.edits[position]):
            return trials
        raise _OpenError

    def _tests_for(self, job: Job, edit: Edit) -> frozenset[str]:
        tests = self._suite.tests_for(edit)
        return tests if job.test is None else tests & {job.test}

    def _task(self, number: int, recalled: Sequence[Recalled]) -> Task:
        job, orders = self._jobs[number], []
        self._known[number] = [trials for trials, _ in recalled]
        for position, (edit, (trials, witness)) in enumerate(zip(job.edits, recalled, strict=True)):
            done = {trial.test for trial in trials} | self._excluded
            done |= self._suite.tests_for(edit) - {job.test} if job.test else set()
            likely = (witness,) if witness else ()
            orders.append(Order(edit, job.goal_of(position), job.function, likely, frozenset(done)))
        failures = ([t for t in trials if t.ending is not Ending.PASSED] for trials, _ in recalled)
        return Task(number, job, tuple(orders), tuple(failures))

    def _decide(self, number: int, trials_of: Callable[[int], list[Trial]]) -> None:
        job, witnesses = self._jobs[number], set[str]()

        def judge(position: int) -> Outcome:
            trials = trials_of(position)
            witnesses.update(trial.test for trial in trials if trial.is_catch)
            return Outcome.of(trials, self._suite.is_reached(job.edits[position]))

        self.outcomes[number] = job.outcomes(judge)
        self._witnesses[number] = witnesses

    def enter(self, results: Results) -> list[str]:
        """Returns the gaps among them."""
        self.unsteady |= results.unsteady
        judged, gaps = [], []
        for number, tried in results.trials.items():
            job, known = self._jobs[number], self._known[number]
            found = {}
            for position, new in (tried or {}).items():
                edit, goal = job.edits[position], job.goal_of(position)
                trials = list({trial.test: trial for trial in [*known[position], *new]}.values())
                found[position] = self._without_unsteady(job, edit, goal, trials)
                judged.append((job, position, found[position]))
            # A worker goes by the steady tests alone, so it may have stopped at an open question.
            if doubt := next((ts for ts in found.values() if self._is_open(ts)), None):
                found = dict.fromkeys(range(len(job.edits)), doubt) | found
            try:
                self._decide(number, found.__getitem__)
                del self._known[number]
            except KeyError:
                # Its catches were not believed, or without one it takes another course.
                continue
            if job.gap and all(each.status is Status.SURVIVED for each in self.outcomes[number]):
                gaps.append(job.gap)
        if self._evidence:
            self._evidence.keep(judged, results.read)
        return gaps

    def _is_open(self, trials: list[Trial]) -> bool:
        return any(t.ending is Ending.UNDECIDED and t.test in self._excluded for t in trials)

    def give_up(self, tasks: Sequence[Task], reason: str) -> int:
        for task in tasks:
            self.outcomes[task.number] = [Outcome(Status.ERROR, reason=reason)]
        return len(tasks)

    def _without_unsteady(
        self, job: Job, edit: Edit, goal: Goal, trials: list[Trial]
    ) -> list[Trial]:
        """That such a test passes still shows that it does not catch the edit."""
        if not self.unsteady:
            return trials
        kept = [t for t in trials if t.test not in self.unsteady or t.ending is Ending.PASSED]
        open_ = (self._tests_for(job, edit) | {t.test for t in trials}) - {t.test for t in kept}
        if (tests := open_ & self.unsteady) and not any(t.settles(goal) for t in kept):
            reason = f"only {min(tests)} could decide it, and that fails now and then with no edit"
            return [Trial(min(tests), Ending.UNDECIDED, reason=reason)]
        return kept

    def reopened(self) -> list[Task]:
        """The jobs that are not done or not believed, to be run without the unsteady tests."""
        tainted = (n for n, tests in self._witnesses.items() if not tests.isdisjoint(self.unsteady))
        numbers = sorted({*self._known, *tainted})
        self._excluded = frozenset(self.unsteady)
        return [self._task(n, [Recalled([], None)] * len(self._jobs[n].edits)) for n in numbers]

    def diagnostics(self) -> Iterator[Diagnostic]:
        for test in sorted(self.unsteady):
            yield Diagnostic(
                "unsteady-test",
                f"{test} fails now and then with no edit, so it catches nothing, and what only it "
                "could decide is unknown. Mend it; if it cannot run beside a copy of itself, "
                "pass -j 1.",
            )
        for job, outcomes in zip(self._jobs, self.outcomes, strict=True):
            for outcome in outcomes:
                if outcome.failures and (failure := outcome.failures[-1]).denied:
                    yield Diagnostic(
                        "denied-write",
                        f"With this line broken, {failure.test} tried to write to "
                        f"{failure.denied}, and was stopped. If tests may write there, add it to "
                        "run.allow_write.",
                        job.edits[0].file,
                        job.edits[0].first_line,
                    )
