"""Runs the tests unedited: each package whole, then each test alone to see what it reaches."""

from collections.abc import Iterable
from typing import NoReturn

from gaze.engine.pool import WorkerPool
from gaze.languages.go.running.builds import Build
from gaze.languages.go.running.failures import explain_failure
from gaze.languages.go.running.instrumentation import TEST_NAME
from gaze.languages.go.running.launcher import Run, Step
from gaze.languages.go.running.packages import WHOLE, Footprint, PackageRun, TestedPackage
from gaze.languages.go.running.project import GoProject
from gaze.languages.go.running.toolchain import BuildError

# A test that runs more blocks than this is tried only after the quick ones.
_MANY_STEPS = 200_000
_MANY_SECONDS = 0.25
_LONGEST_RETRIED = 5.0
_TRIES_ALONE = 12


class CleanRun:
    def __init__(self, pool: WorkerPool, project: GoProject) -> None:
        self.servers: dict[str, list[str]] = {}
        self.unsteady: set[str] = set()
        self._pool = pool
        self._project = project
        self._launcher = project.launcher(0)
        self._builds = project.builds
        self._dependencies = project.dependencies
        self._memory = project.memory
        self._can_be_kept = True

    def compile(self, folder: str) -> None:
        """For a package that no test links. Raises `BuildError`."""
        target = self._project.listing.packages.get(folder)
        state = self._dependencies.build_state(target) if target else ""
        if not state or self._memory.compiled.get(folder) != state:
            self._launcher.compile(self._builds.plain, folder)
            self._memory.compiled[folder] = state

    def run(self, package: TestedPackage) -> None:
        """Fill in `package.run`, from memory as far as that holds. Raises `BuildError`."""
        build_state = self._dependencies.build_state(package.target)
        package.run = self._memory.runs.pop(package.folder, PackageRun())
        known = {
            test: footprint
            for test, footprint in package.run.footprints.items()
            if footprint.state == self._dependencies.state(package, test)
        }
        self._can_be_kept = True
        if WHOLE not in known:
            earlier, package.run = package.run, PackageRun()
            self._run_again(package, {t: known[t] for t in known if t not in earlier.untraceable})
        elif package.run.build_state != build_state:
            self._is_traceable(package)
        package.run.build_state = build_state
        # A test that was left out for failing may have failed by chance.
        if self._can_be_kept and not package.run.left_out:
            self._memory.runs[package.folder] = package.run

    def _is_traceable(self, package: TestedPackage) -> bool:
        try:
            self._launcher.binary(self._builds.traced, package)
        except BuildError:
            self._launcher.binary(self._builds.plain, package)
            return False
        return True

    def _run_again(self, package: TestedPackage, known: dict[str, Footprint]) -> None:
        run = package.run
        whole = self._whole(package) if self._is_traceable(package) else None
        if whole:
            run.tests = [*whole.transcript.started, *sorted(run.untraceable)]
            run.footprints[WHOLE] = self._footprint(whole)
            # A framework's whole suite is often one test.
            if len(run.tests) == 1 and not (run.untraceable or self.servers):
                known = {run.tests[0]: self._footprint(whole)}
            for test in run.tests:
                if footprint := known.get(test) or self._alone(package, test):
                    run.footprints[test] = footprint
            run.has_shared_state = not run.footprints.keys() >= {*run.tests}
            run.has_shared_state |= self._has_another_course(package, whole)
        else:
            self._without_tracing(package)
        for test, footprint in run.footprints.items() if self._pool.store.is_kept else ():
            footprint.state = self._dependencies.state(package, test)

    def _launch(self, build: Build, package: TestedPackage, test: str = WHOLE) -> Run:
        run = self._launcher.run_clean(build, Step(package, (test,)))
        activity = self._launcher.worker.activity()
        opened = self._project.inputs.opened(activity.read)
        self._memory.shared |= opened
        self._dependencies.note_opened(opened)
        for _, address in activity.servers:
            users = self.servers.setdefault(address, [])
            users += [name for name in [package.name_of(test)] if test and name not in users]
            # The server outlasts a run, so tests may need names that no earlier run has used.
            self._can_be_kept = self._builds.is_seeded = False
        return run._replace(binds_fixed_port=activity.binds_fixed_port)

    def _footprint(self, run: Run) -> Footprint:
        footprint = self._dependencies.footprint(run.trace.segments if run.trace else ())
        footprint.seconds, footprint.binds_fixed_port = run.seconds, run.binds_fixed_port
        is_long = run.seconds > _MANY_SECONDS or (run.trace and run.trace.steps > _MANY_STEPS)
        footprint.is_slow = bool(is_long or footprint.starts_programs)
        return footprint

    def _whole(self, package: TestedPackage) -> Run | None:
        """Without the tests that cannot pass, once the cause is known. None if that is all."""
        builds, run = self._builds, package.run
        while True:
            whole = self._steadily(builds.traced, package, WHOLE)
            if whole.transcript.status == 0:
                return whole
            culprits = set(whole.transcript.culprits())
            if builds.is_seeded and builds.draws_random_numbers:
                builds.is_seeded = False
                if (unseeded := self._launch(builds.traced, package)).transcript.status == 0:
                    self._memory.is_seeded = False
                    return unseeded
                builds.is_seeded = True
            earlier, run.untraceable = run.untraceable, run.untraceable | culprits
            if whole.seconds > _LONGEST_RETRIED and whole.transcript.hung:
                self._give_up(package, whole, culprits)
            plain = self._launch(builds.plain, package)
            failing = set(plain.transcript.culprits())
            if failing := culprits if WHOLE in failing else failing:
                run.untraceable = earlier - failing
                self._leave_out(package, plain, failing)
            elif WHOLE in culprits or culprits <= earlier:
                return None

    def _steadily(self, build: Build, package: TestedPackage, test: str) -> Run:
        """A run that fails is made again, and if it then passes its culprits are unsteady."""
        first = self._launch(build, package, test)
        is_hopeless = first.transcript.hung and first.seconds > _LONGEST_RETRIED
        if first.transcript.status == 0 or is_hopeless:
            return first
        again = self._launch(build, package, test)
        if unsteady := again.transcript.passed.intersection(first.transcript.culprits()):
            self.unsteady.update(map(package.name_of, unsteady))
            self._can_be_kept = False
        return again

    def _leave_out(self, package: TestedPackage, run: Run, failing: set[str]) -> None:
        can_skip = WHOLE not in failing and not failing <= package.run.left_out
        if not (can_skip and self._pool.project.settings.run.skip_failing):
            self._give_up(package, run, failing)
        package.run.left_out |= failing

    def _give_up(self, package: TestedPackage, run: Run, failing: Iterable[str]) -> NoReturn:
        raise explain_failure(self._launcher, package, run, sorted(failing))

    def _alone(self, package: TestedPackage, test: str) -> Footprint | None:
        """None if it needs the tests before it."""
        if test not in package.run.untraceable:
            run = self._steadily(self._builds.traced, package, test)
            return self._footprint(run) if run.transcript.status == 0 else None
        plain = self._launch(self._builds.plain, package, test)
        if plain.transcript.status != 0:
            package.run.unbounded.add(test)
            return None
        footprint = self._footprint(self._launch(self._builds.traced, package, test))
        footprint.seconds, footprint.binds_fixed_port = plain.seconds, plain.binds_fixed_port
        # The trace ends where the test failed. It is believed if the test needs no other code.
        trap = self._builds.trapped(footprint.blocks)
        if footprint.starts_programs or self._launch(trap, package, test).transcript.status != 0:
            package.run.unbounded.add(test)
        trap.discard()
        return footprint

    def _without_tracing(self, package: TestedPackage) -> None:
        run = package.run
        run.untraceable = set()
        while (plain := self._steadily(self._builds.plain, package, WHOLE)).transcript.status != 0:
            self._leave_out(package, plain, set(plain.transcript.culprits()))
        run.tests = [test for test in plain.transcript.started if TEST_NAME.fullmatch(test)]
        run.untraceable = run.unbounded = {WHOLE, *run.tests}
        footprint = Footprint(seconds=plain.seconds, binds_fixed_port=plain.binds_fixed_port)
        footprint.starts_programs = package.target.may_start_programs
        run.footprints = {WHOLE: footprint}

    def _has_another_course(self, package: TestedPackage, whole: Run) -> bool:
        """Whether some test does more after the others than alone, as when it checks their work."""
        for segment in whole.trace.segments if whole.trace else ():
            alone = package.run.footprints.get(test := segment.test)
            if alone and test in package.declared:
                function = package.declared[test][1]
                mark = function.mark
                together = self._dependencies.footprint([segment]).blocks.get(mark, set())
                if not (more := together - alone.blocks.get(mark, set())):
                    continue
                # Alone, the process may end before a goroutine has begun.
                more -= function.goroutine_starts()
                # The order of a map varies its course with no other test at all.
                for _ in range(0 if alone.is_slow else _TRIES_ALONE):
                    if more:
                        again = self._footprint(self._launch(self._builds.traced, package, test))
                        more -= again.blocks.get(mark, set())
                if more:
                    return True
        return False
