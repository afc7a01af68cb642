"""The scratch space of one run: its workers, and their threads."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import ParamSpec, Self, TypeVar

from msgspec import structs

from gaze import __version__
from gaze.engine import confinement, guard, observation, origin
from gaze.engine.activity import Activity, Journal
from gaze.engine.ledger import Ledger
from gaze.engine.machine_lock import MachineLock
from gaze.engine.sandbox import Limits, Sandbox
from gaze.engine.scratch import scratch_folder
from gaze.engine.server_guard import DELEGATED
from gaze.engine.servers import Servers
from gaze.engine.store import Store
from gaze.engine.tree import Snapshot
from gaze.engine.workspace import Workspace
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.project import Project
from gaze.project.cores import usable_cores
from gaze.project.digests import digest, file_digest
from gaze.project.state import state_folder

P = ParamSpec("P")
T = TypeVar("T")

PARALLELISM = max(1, (os.cpu_count() or 1) / 4)
"""Parallel tests and native libraries can use several times the clock's time on the processors."""

_DEPTH_VARIABLE = "_GAZE_DEPTH"
_DEEPEST_NESTING = 2
_SPARE_WORKERS = 6
_DECISIVE_CODE = ("extras/cluster/*.py", "engine/*.py", "languages/**/*.py", "languages/*/*.txt")
_HOME_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
_HIDDEN = Diagnostic(
    "unconfined",
    "the tests start a process that Gaze may not look into, such as one of another user, so its "
    "connections, its reads, and its changes to modes, times and /dev/shm are not guarded",
)


class Worker:
    """One copy of the project, in which tests run."""

    def __init__(self, pool: "WorkerPool", number: int, workspace: Workspace) -> None:
        self.pool = pool
        self.number = number
        self.workspace = workspace
        self.observed = workspace.folder / "observed-values"
        self._journal = Journal(pool.ledger.journal(number))

    def sandbox(self, also_writable: tuple[Path, ...] = (), watched: bool = True) -> Sandbox:
        writable = (self.workspace.folder, *also_writable)
        return self.pool.sandbox(writable, self.number if watched else None)

    def activity(self) -> Activity:
        """What the tests in its watched sandboxes have done since the last call."""
        self.pool.note_hidden_processes()
        return self._journal.news()

    def close(self) -> None:
        self._journal.close()
        self.workspace.close()

    def environment(self) -> dict[str, str]:
        inherited = {name: text for name, text in os.environ.items() if name not in _HOME_VARIABLES}
        return inherited | {
            "HOME": str(self.workspace.home),
            "PWD": str(self.workspace.root),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.workspace.temporary)),
            _DEPTH_VARIABLE: str(_depth() + 1),
            observation.VARIABLE: str(self.observed),
        }


class WorkerPool:
    """Leaving its `with` block ends every process that it started, and removes its files."""

    def __init__(self, project: Project) -> None:
        if _depth() >= _DEEPEST_NESTING:
            raise GazeError(
                "Gaze is running inside the tests of another Gaze, which is itself inside one; "
                "leave out the test that runs Gaze on its own project"
            )
        self.project = project
        self.checkout = project.checkout or project.root
        self.jobs = self._given_jobs = project.settings.run.jobs or usable_cores()
        self.are_workers_cheap = True
        self.machine = MachineLock(shares_files=bool(project.settings.run.allow_write))
        self.last_words = contextlib.ExitStack()
        """Run while the processes still live; `cleanups` run once they have ended."""
        self.cleanups = contextlib.ExitStack()
        self.diagnostics: list[Diagnostic] = []
        self.confined = confinement.is_available()
        self.is_watched = guard.is_available()
        self.redirects_reads = self.confined and self.is_watched
        """Tests that open a Python file of the checkout get the one in their copy."""
        self.tries_faults = True
        self._servers = Servers(project)
        self._shares_a_server = False
        self._closed_ports: frozenset[int] = frozenset()
        if not self.is_watched:
            # Connections cannot be seen, so the servers that the user named are taken to be used.
            self._share(project.settings.run.allow_server)
            if self.confined and confinement.can_close_ports():
                self._closed_ports = self._servers.ports_not_allowed()
        if not (self.confined and self.is_watched):
            self.diagnostics.append(_unconfined(self.confined, self.is_watched, self._closed_ports))
        self._allowed = tuple(_allowed_paths(project))
        self._workers: dict[int, Worker] = {}
        self._sandboxes: list[Sandbox] = []
        self._guard = threading.Lock()
        self._closing = False
        self._threads = ThreadPoolExecutor(2 * self.jobs + 2 + _SPARE_WORKERS)

    def __enter__(self) -> Self:
        self._scratch = contextlib.ExitStack()
        self.folder = self._scratch.enter_context(scratch_folder())
        self.ledger = Ledger(str(self.folder / "ledger"))
        os.mkdir(self.ledger.folder)
        if self.is_watched:
            self._servers.watch(self.ledger)
        not_copied = self.project.settings.paths.not_copied
        self.contents = origin.describe(self.project.root, self.folder, self.confined, not_copied)
        self.place, self.copy = origin.with_surroundings(self.project.root, self.contents)
        self.store = self._scratch.enter_context(contextlib.closing(Store(self._cache_folder())))
        # The threads mostly wait on tests, and should not queue long behind one that computes.
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(0.0002)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        with self._guard:
            self._closing = True
        self.last_words.close()
        for sandbox in self._sandboxes:
            sandbox.interrupt()
        self._threads.shutdown(cancel_futures=True)
        for sandbox in self._sandboxes:
            sandbox.close()
        self.cleanups.close()
        for worker in self._workers.values():
            worker.close()
        self._scratch.close()
        sys.setswitchinterval(self._switch_interval)
        is_denial = isinstance(error, GazeError) and "permission denied" in str(error).lower()
        if is_denial and self._closed_ports:
            raise GazeError(
                f"{error}\nTests are denied connections to servers that they did not start. If one "
                "holds only disposable data, pass --allow-server HOST:PORT."
            ) from error

    @property
    def most_jobs(self) -> int | None:
        """The limit that the user or the suite set, as opposed to this machine's cores."""
        is_limited = self.jobs < self._given_jobs or self._shares_a_server
        return self.jobs if is_limited else self.project.settings.run.jobs

    @property
    def spare_workers(self) -> int:
        """How many more may run while the tests wait."""
        is_safe = self.is_watched and not self._allowed and self.jobs > 1 and not self.most_jobs
        # Each would start its own containers.
        is_cheap = self.are_workers_cheap and not self.ledger.is_marked(DELEGATED)
        return _SPARE_WORKERS if is_safe and is_cheap else 0

    def circumstances(self) -> str:
        """A digest of Gaze itself and of the settings that can change a verdict."""
        run = structs.replace(self.project.settings.run, jobs=None, python=None, scheduler=None)
        return digest(own_code(), run, self.confined)

    def _cache_folder(self) -> Path | None:
        """None when the run is to be cold, or the project's folder is read-only."""
        if not self.project.settings.run.cache or not os.access(self.project.root, os.W_OK):
            return None
        return state_folder(self.project.root) / "cache"

    def worker(self, number: int, copy: Snapshot | None = None) -> Worker:
        """A new one can be given another `copy` than the project's own."""
        if number not in self._workers:
            workspace = Workspace(self.folder / str(number), self.place, copy or self.copy)
            copied = (os.fsencode(f"{each}/") for each in (self.checkout, workspace.root))
            self.ledger.store(f"copy-{number}", tuple(copied))
            self._workers[number] = Worker(self, number, workspace)
        return self._workers[number]

    def begin_clean_run(self) -> None:
        """Let worker 0 alone reach any server, as at the start, until `admit_servers`."""
        self._servers.publish(is_clean_run=True)

    def admit_servers(self, used: Mapping[str, Sequence[str]]) -> None:
        """End a clean run, given the tests that used each address. It may ask the user.

        From now on tests reach these servers and those admitted before, and no others.
        """
        self._servers.admit(used)
        self._share(list(used))

    def mind_fixed_port(self, is_used: bool) -> None:
        """For tests that cannot take turns at it."""
        if is_used and self.jobs > 1:
            message = "The tests listen on a fixed port, so only one worker is used."
            self.diagnostics.append(Diagnostic("one-worker", message))
            self.jobs = 1

    def _share(self, shared: Sequence[str]) -> None:
        if shared and not self._shares_a_server:
            self._shares_a_server = True
            if self.jobs > 1 or self.project.settings.run.scheduler:
                message = f"The tests share {', '.join(shared)}, so only one worker is used."
                self.diagnostics.append(Diagnostic("one-worker", message))
            self.jobs = 1

    def note_hidden_processes(self) -> None:
        if _HIDDEN not in self.diagnostics and self.ledger.is_marked(guard.HIDDEN):
            self.diagnostics.append(_HIDDEN)

    def sandbox(self, writable: tuple[Path, ...], watched_worker: int | None) -> Sandbox:
        paths = tuple(map(str, (*writable, *self._allowed))) if self.confined else None
        limits = Limits(paths, self.project.settings.run.memory_limit_mb << 20)
        if watched_worker is not None:
            watched_as = (self.ledger.folder, watched_worker) if self.is_watched else None
            limits = structs.replace(limits, watched_as=watched_as, closed_ports=self._closed_ports)
        with self._guard:
            if self._closing:
                raise GazeError("the run was stopped")
            self._sandboxes.append(Sandbox(limits, self.folder / f"{len(self._sandboxes)}.log"))
            return self._sandboxes[-1]

    def submit(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._threads.submit(work, *args, **kwargs)


@cache
def own_code() -> str:
    """Gaze's version and a digest, since an install from a checkout can change without the one."""
    package = Path(__file__).parents[1]
    parts = sorted(path for pattern in _DECISIVE_CODE for path in package.glob(pattern))
    return f"{__version__} ({digest([file_digest(str(path)) for path in parts])[:12]})"


def _unconfined(is_confined: bool, is_watched: bool, closed_ports: frozenset[int]) -> Diagnostic:
    risks = []
    if not is_confined:
        risks.append(
            "cannot confine writes (that needs Landlock, in Linux 5.19 or later), so broken code "
            "could change files outside the scratch copy"
        )
    if not is_watched:
        servers = "remote servers and Unix sockets" if closed_ports else "any server"
        risks.append(
            "cannot watch the tests' system calls (that needs Linux, with no other seccomp "
            f"listener), so broken code could reach {servers}, change the mode, owner or times of "
            "outside files, and delete in /dev/shm"
        )
    message = f"this system {'; and it '.join(risks)}; prefer a container with only disposable data"
    return Diagnostic("unconfined", message)


def _depth() -> int:
    return int(os.environ.get(_DEPTH_VARIABLE, "0"))


def _allowed_paths(project: Project) -> Iterator[Path]:
    for written in project.settings.run.allow_write:
        path = project.root / Path(written).expanduser()
        if not path.exists():
            raise GazeError(
                f"run.allow_write names {path}, which does not exist; "
                "create it, or name the folder that will hold it"
            )
        yield path
