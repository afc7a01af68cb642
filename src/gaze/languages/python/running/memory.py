"""Stores the clean run. With nothing changed no test runs, and otherwise few are traced again."""

from collections.abc import Callable, Mapping

from msgspec import Struct, structs

from gaze.engine.inputs import ALL_CODE, Inputs, Syntax
from gaze.engine.outline import Outline
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Needs
from gaze.languages.python.running.clean_run import CleanRun, run_clean
from gaze.languages.python.running.client import Client, Setup
from gaze.languages.python.running.messages import Groups, Record
from gaze.languages.python.running.needs import needs_of, settings_digest
from gaze.languages.python.running.tripwires import confirm_unreached
from gaze.project.digests import digest

_LANGUAGE = "python"

Moves = Mapping[str, Mapping[int, int]]
"""For each file that has changed, where its lines are now."""


class _Stored(Struct):
    run: CleanRun
    needs: Needs
    outlines: dict[str, Outline]
    shared_state: str
    whole_state: str
    test_states: dict[str, str]


def clean_run(
    pool: WorkerPool, setup: Setup, syntax: Syntax, client: Callable[[int], Client]
) -> tuple[CleanRun, Inputs, Needs]:
    stored = pool.store.clean_run(_LANGUAGE, _Stored) if pool.is_watched else None
    inputs = Inputs(pool, syntax, stored.outlines if stored else {})

    def shared_state(needs: Needs) -> str:
        return digest(
            settings_digest(pool, setup), setup.layout.sources, inputs.digest(needs.shared)
        )

    def whole_state(needs: Needs) -> str:
        own = frozenset({ALL_CODE}).union(*needs.by_test.values())
        return digest(inputs.layout_digest(), inputs.digest(own))

    run, known = None, set[str]()
    if stored and stored.shared_state == shared_state(stored.needs):
        earlier = _moved(stored.run, _moves(stored.outlines, inputs.outlines))
        setup.dropped = earlier.dropped
        is_enough = earlier.is_confirmed or not pool.tries_faults
        if is_enough and stored.whole_state == whole_state(stored.needs):
            return earlier, inputs, stored.needs
        states, usual = stored.test_states, stored.needs.by_test
        known = {test for test, needs in usual.items() if states[test] == inputs.digest(needs)}
        known = known if is_enough else set()
        run = _updated(earlier, known, lambda: run_clean(pool, setup, inputs, client, known))
    if run is None:
        run, known = run_clean(pool, setup, inputs, client, set()), set()
    setup.names = [name for name, _ in run.forward.tests]
    setup.positions = {name: position for position, name in enumerate(setup.names)}
    # Only a test that loses the tracer makes the line coverage wrong.
    if pool.tries_faults or run.forward.untraced:
        confirm_unreached(pool, setup, client, run, known)
        run.is_confirmed = True
    if not pool.store.is_kept:
        return run, inputs, Needs("", frozenset(), {})
    needs = needs_of(pool, setup, inputs, run)
    # A test that was left out for failing may have failed by chance.
    if not (run.request.skip or run.unsteady or run.servers):
        states = {test: inputs.digest(own) for test, own in needs.by_test.items()}
        now = _Stored(run, needs, inputs.outlines, shared_state(needs), whole_state(needs), states)
        pool.store.keep_clean_run(_LANGUAGE, now)
    return run, inputs, needs


def _updated(
    earlier: CleanRun, known: set[str], run_again: Callable[[], CleanRun]
) -> CleanRun | None:
    """Run without tracing the `known` tests, and take their lines from the earlier run."""
    before = {name: position for position, (name, _) in enumerate(earlier.forward.tests)}
    for _ in range(2):
        run = run_again()
        tests = enumerate(run.forward.tests)
        places = {before[name]: test for test, (name, _) in tests if name in known}
        # A test may now go another way, if it is the first to use a fixture or has a new one.
        strayed = {
            run.forward.tests[new][0]
            for old, new in places.items()
            if earlier.forward_needs[old] != run.forward_needs.get(new, earlier.forward_needs[old])
        }
        if not strayed:
            return _joined(run, earlier, places)
        known -= strayed
    return None


def _joined(run: CleanRun, earlier: CleanRun, places: dict[int, int]) -> CleanRun:
    """`places` has the old and new position of each test that is to be carried over."""

    def carried(tests: list[int]) -> list[int]:
        return [places[test] for test in tests if test in places]

    def join(new: Record, old: Record) -> None:
        new.untraced += carried(old.untraced)
        new.is_blind |= old.is_blind
        for file, groups in old.reach.items():
            for lines, tests in groups:
                if now := carried(tests):
                    new.reach.setdefault(file, []).append((lines, now))
                    new.executed[file] = new.executed.get(file, frozenset()) | lines

    join(run.forward, earlier.forward)
    if run.backward and earlier.backward:
        join(run.backward, earlier.backward)
    else:
        run.backward = None
    run.order_dependent += carried(earlier.order_dependent)
    run.backward_needs |= {places[t]: n for t, n in earlier.backward_needs.items() if t in places}
    run.needs_one_worker |= earlier.needs_one_worker
    return run


def _moves(before: Mapping[str, Outline], now: Mapping[str, Outline]) -> Moves:
    return {
        file: now[file].moves_since(outline) if file in now else {}
        for file, outline in before.items()
        if now.get(file) is not outline
    }


def _moved(run: CleanRun, moves: Moves) -> CleanRun:
    def lines(file: str, old: frozenset[int]) -> frozenset[int]:
        return frozenset(filter(None, map(moves[file].get, old))) if file in moves else old

    def groups(reach: Groups) -> Groups:
        return {f: [(lines(f, old), tests) for old, tests in each] for f, each in reach.items()}

    def record(old: Record) -> Record:
        return structs.replace(
            old,
            at_import={file: lines(file, each) for file, each in old.at_import.items()},
            executed={file: lines(file, each) for file, each in old.executed.items()},
            reach=groups(old.reach),
        )

    return structs.replace(
        run, forward=record(run.forward), backward=run.backward and record(run.backward)
    )
