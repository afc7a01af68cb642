"""Gets the outcome of each edit: from stored trials where they hold, and by running the rest."""

from collections.abc import Iterator, Sequence

from gaze.engine.confirmation import Results, Task
from gaze.engine.evidence import Evidence
from gaze.engine.pool import WorkerPool
from gaze.engine.schedule import Executor, run_locally
from gaze.engine.suite import Order, Suite
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Ending, Job, Outcome, Trial
from gaze.model.progress import Progress

_MOST_ROUNDS = 10


def run_trials(
    pool: WorkerPool,
    language: str,
    suite: Suite,
    jobs: Sequence[Job],
    progress: Progress,
    rerun: bool = False,
    executor: Executor | None = None,
) -> tuple[list[list[Outcome]], list[Diagnostic]]:
    """The outcomes of each job. With `rerun`, stored trials are replaced and not reused."""
    pool.admit_servers(suite.servers)
    # What a server holds, or what is read where the system cannot watch, may change unseen.
    is_reusable = pool.is_watched and not suite.servers
    evidence = Evidence(pool.store, language, suite, is_reusable) if pool.store.is_kept else None
    pool.store.forget_catches(suite.unsteady)
    docket = _Docket(suite, jobs, evidence)
    tasks = docket.recalled(rerun)
    progress.advance(len(jobs) - len(tasks))
    for round_ in range(_MOST_ROUNDS):
        if not tasks:
            return docket.outcomes, [*suite.diagnostics, *docket.diagnostics()]
        arrivals = (
            executor.run(language, suite, tasks) if executor else run_locally(pool, suite, tasks)
        )
        for results in arrivals:
            pool.store.forget_catches(results.unsteady)
            docket.enter(results)
            progress.advance(0 if round_ else len(results.trials))
        tasks = docket.reopened()
    raise GazeError(
        f"more and more tests fail now and then with no edit, such as {min(docket.unsteady)}; "
        "mend them, or whatever they share"
    )


class _Docket:
    """Which jobs are decided, and what is left to do of the others."""

    def __init__(self, suite: Suite, jobs: Sequence[Job], evidence: Evidence | None) -> None:
        self.outcomes: list[list[Outcome]] = [[] for _ in jobs]
        self.unsteady = set(suite.unsteady)
        self._suite = suite
        self._jobs = jobs
        self._evidence = evidence
        self._known: dict[int, list[list[Trial]]] = {}
        """For each open job, the trials of each edit that has no outcome yet."""
        self._doubted: set[int] = set()
        self._witnesses: dict[int, set[str]] = {}

    def recalled(self, rerun: bool) -> list[Task]:
        tasks = []
        for number, job in enumerate(self._jobs):
            orders: list[Order] = []
            for edit in job.edits:
                trials, witness = self._recall(edit, job)
                trials = [] if rerun else trials
                done = frozenset(trial.test for trial in trials)
                is_settled = any(trial.settles(job.goal) for trial in trials)
                if not orders and (is_settled or done >= self._suite.tests_for(edit)):
                    if self._decide(number, edit, trials):
                        break
                else:
                    # A catch that comes after an open edit is quickly made again.
                    trials = [trial for trial in trials if not trial.settles(job.goal)]
                    self._known.setdefault(number, []).append(trials)
                    done = frozenset(trial.test for trial in trials)
                    orders.append(Order(edit, job.goal, job.function, witness, done))
            tasks += [Task(number, tuple(orders))] if orders else []
        return tasks

    def _recall(self, edit: Edit, job: Job) -> tuple[list[Trial], tuple[str, ...]]:
        trials, witness = self._evidence.recall(edit, job.goal) if self._evidence else ([], None)
        return trials, (witness,) if witness else ()

    def _decide(self, number: int, edit: Edit, trials: list[Trial]) -> bool:
        """Whether that ends the job."""
        outcome = Outcome.of(trials, self._suite.is_reached(edit))
        self.outcomes[number].append(outcome)
        self._witnesses.setdefault(number, set()).update(t.test for t in trials if t.is_catch)
        return outcome.assertion_failure is not None

    def enter(self, results: Results) -> None:
        self.unsteady |= results.unsteady
        judged = []
        for number, tried in results.trials.items():
            job, known = self._jobs[number], self._known.pop(number)
            if tried is None:
                self._doubted.add(number)
                continue
            for edit, old, new in zip(job.edits[-len(known) :], known, tried, strict=False):
                trials = list({trial.test: trial for trial in [*old, *new]}.values())
                if self.unsteady:
                    trials = self._without_unsteady(edit, job, trials)
                judged.append((edit, job.goal, trials))
                self._decide(number, edit, trials)
        if self._evidence:
            self._evidence.keep(judged, results.read)

    def _without_unsteady(self, edit: Edit, job: Job, trials: list[Trial]) -> list[Trial]:
        """That such a test passes still shows that it does not catch the edit."""
        kept = [t for t in trials if t.test not in self.unsteady or t.ending is Ending.PASSED]
        open_ = (self._suite.tests_for(edit) | {t.test for t in trials}) - {t.test for t in kept}
        if (tests := open_ & self.unsteady) and not any(t.settles(job.goal) for t in kept):
            reason = f"it hangs on {min(tests)}, which fails now and then with no edit"
            return [Trial(min(tests), Ending.UNDECIDED, reason=reason)]
        return kept

    def reopened(self) -> list[Task]:
        """The jobs whose catches cannot be believed, to be run without the unsteady tests."""
        tainted = (n for n, tests in self._witnesses.items() if not tests.isdisjoint(self.unsteady))
        numbers, self._doubted = sorted({*self._doubted, *tainted}), set()
        tasks = []
        for number in numbers:
            job, done = self._jobs[number], frozenset(self.unsteady)
            self.outcomes[number], self._witnesses[number] = [], set()
            self._known[number] = [[] for _ in job.edits]
            orders = (Order(edit, job.goal, job.function, done=done) for edit in job.edits)
            tasks.append(Task(number, tuple(orders)))
        return tasks

    def diagnostics(self) -> Iterator[Diagnostic]:
        for test in sorted(self.unsteady):
            yield Diagnostic(
                "unsteady-test",
                f"{test} fails now and then with no edit, so it catches nothing, and what only it "
                "could decide is unknown. Mend it; if it cannot run beside a copy of itself, "
                "pass -j 1.",
            )
        for job, outcomes in zip(self._jobs, self.outcomes, strict=True):
            for edit, outcome in zip(job.edits, outcomes, strict=False):
                if outcome.failures and (failure := outcome.failures[-1]).denied:
                    yield Diagnostic(
                        "denied-write",
                        f"With this line broken, {failure.test} tried to write to "
                        f"{failure.denied}, and was stopped. If tests may write there, add it to "
                        "run.allow_write.",
                        edit.file,
                        edit.first_line,
                    )
