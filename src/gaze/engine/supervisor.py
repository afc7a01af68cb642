"""A small process that runs commands confined, and leaves none of their processes behind.

It stands between Gaze and the project's tests so that they end even when Gaze is killed: its
socket then closes. It is started by path, without site-packages, so it and the modules of Gaze
that it imports use only the standard library.
"""

import contextlib
import ctypes
import marshal
import math
import os
import queue
import resource
import select
import signal
import socket
import sys
import threading
import time
from typing import Any

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))

from gaze.engine.confinement import confine
from gaze.engine.go_watch import DEADLOCKED, GoWatch
from gaze.engine.guard import Guard

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127
_LARGEST_FILE = 1 << 30
_LOOK_SECONDS = 0.03

Request = dict[str, Any]


class _Spawner:
    """Landlock and seccomp bind one thread, so only this one is confined, with all that it starts.

    That allows `posix_spawn`, which costs a fraction of a fork of this process.
    """

    def __init__(self, first: Request, guard: Guard | None) -> None:
        limits = {
            resource.RLIMIT_DATA: first["memory"],
            resource.RLIMIT_FSIZE: _LARGEST_FILE,
            resource.RLIMIT_CORE: 0,
        }
        self._wanted: queue.SimpleQueue[tuple[Request, list[int], int]] = queue.SimpleQueue()
        self._started: queue.SimpleQueue[int | Exception] = queue.SimpleQueue()
        threading.Thread(target=self._serve, args=(first, guard), daemon=True).start()
        for kind, limit in limits.items():
            # It fails where a stricter limit holds already.
            with contextlib.suppress(ValueError):
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))

    def _serve(self, first: Request, guard: Guard | None) -> None:
        refusal = None
        try:
            if first["writable"] is not None:
                confine(first["writable"], first["closed_ports"])
            if guard:
                guard.watch_this_thread()
        except OSError as error:
            refusal = error
        while wanted := self._wanted.get():
            try:
                self._started.put(refusal or _spawn(*wanted))
            except (OSError, ValueError) as error:
                self._started.put(error)

    def start(self, request: Request, passed: list[int]) -> int | None:
        """The command's process, or None with the reason in its log."""
        if request["log"]:
            log = os.open(request["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            os.ftruncate(log, 0)
        else:
            log = passed.pop()
            os.set_inheritable(log, False)
        self._wanted.put((request, passed, log))
        started = self._started.get()
        if isinstance(started, Exception):
            message = f"cannot start {request['argv'][0]}: {started}\n"
            os.write(log, message.encode(errors="replace"))
        for descriptor in (log, *passed):
            os.close(descriptor)
        return started if isinstance(started, int) else None


def _spawn(request: Request, passed: list[int], log: int) -> int:
    for descriptor in passed:
        os.set_inheritable(descriptor, True)
    os.chdir(request["cwd"])
    pid = os.posix_spawn(
        request["argv"][0],
        [*request["argv"], *map(str, passed)],
        request["env"],
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, log, 1),
            (os.POSIX_SPAWN_DUP2, log, 2),
        ],
        setsid=True,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT),
    )
    if request["cpu"] and sys.platform == "linux":
        with contextlib.suppress(OSError, ValueError):
            seconds = math.ceil(request["cpu"])
            resource.prlimit(pid, resource.RLIMIT_CPU, (seconds, seconds))
    return pid


def _adopted() -> list[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:
            return [int(pid) for pid in listing.read().split()]
    except FileNotFoundError:
        return []


def _end_everything(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    while orphans := _adopted():
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _wait(pid: int, timeout: float | None, needed: list[int], woken: int) -> int | None:
    """The exit status, or None when time ran out or a `needed` socket has closed."""
    signal.setitimer(signal.ITIMER_REAL, timeout or 0)
    while True:
        finished, status = os.waitpid(pid, os.WNOHANG)
        if finished:
            return os.waitstatus_to_exitcode(status)
        if timeout and not signal.getitimer(signal.ITIMER_REAL)[0]:
            return None
        if select.select([*needed, woken], [], [])[0] != [woken]:
            return None
        os.read(woken, 4096)


def _watch(pid: int, request: Request, needed: list[int], woken: int) -> int | None:
    """As `_wait`, for a Go program. While it is busy, it has until `busy_timeout`."""
    watch, started = GoWatch(pid), time.monotonic()
    while (status := _wait(pid, _LOOK_SECONDS, needed, woken)) is None:
        seconds = time.monotonic() - started
        is_late = seconds > request["timeout"] and not watch.is_busy()
        if is_late or seconds > request["busy_timeout"] or select.select(needed, [], [], 0)[0]:
            return None
        if watch.is_deadlocked():
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            return DEADLOCKED
        # The kernel's own limit is in whole seconds.
        if watch.cpu_seconds() > request["cpu"]:
            os.kill(pid, signal.SIGKILL)
    return status


def _serve(gaze: socket.socket, guard: Guard | None) -> None:
    spawner = None
    guarding = [guard.link.fileno()] if guard else []
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGALRM):
        signal.signal(number, lambda *_: None)
    while True:
        header, passed, _, _ = socket.recv_fds(gaze, 8, 8)
        if not header:
            return
        request = marshal.loads(gaze.recv(int.from_bytes(header), socket.MSG_WAITALL))
        spawner = spawner or _Spawner(request, guard)
        pid = spawner.start(request, passed)
        if pid is None:
            gaze.sendall(marshal.dumps(_CANNOT_START))
            continue
        needed = [gaze.fileno(), *guarding]
        if request["busy_timeout"]:
            status = _watch(pid, request, needed, woken)
        else:
            status = _wait(pid, request["timeout"], needed, woken)
        if status is None:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        _end_everything(pid)
        if guard:
            guard.clean_up()
            # Without its guard a test fails whatever the code does, and that is no result.
            if select.select(guarding, [], [], 0)[0]:
                return
        gaze.sendall(marshal.dumps(status))


if __name__ == "__main__":
    _guard = Guard(sys.argv[1], int(sys.argv[2]), sys.argv[3:]) if sys.argv[1:] else None
    with contextlib.suppress(ConnectionError):
        _serve(socket.socket(fileno=0), _guard)
