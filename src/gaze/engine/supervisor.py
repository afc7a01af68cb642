"""A small process that runs commands confined, and leaves none of their processes behind.

It stands between Gaze and the project's tests so that they end even when Gaze is killed: its
socket then closes. It is started by path and imports only the standard library.
"""

import contextlib
import ctypes
import marshal
import os
import resource
import runpy
import select
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, NoReturn

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127
_LARGEST_FILE = 1 << 30

Request = dict[str, Any]


def _become(request: Request, passed: list[int], confine: Callable[[list[str]], None]) -> NoReturn:
    try:
        os.setsid()
        log = os.open(request["log"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(log, 1)
        os.dup2(log, 2)
        for descriptor in passed:
            os.set_inheritable(descriptor, True)
        os.chdir(request["cwd"])
        limits = {
            resource.RLIMIT_DATA: request["memory"],
            resource.RLIMIT_FSIZE: _LARGEST_FILE,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            # It fails where a stricter limit holds already.
            with contextlib.suppress(ValueError):
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
        if request["cpu"]:
            resource.setrlimit(resource.RLIMIT_CPU, (request["cpu"], request["cpu"]))
        if request["writable"] is not None:
            confine(request["writable"])
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        argv = [*request["argv"], *map(str, passed)]
        os.execvpe(argv[0], argv, request["env"])
    except OSError as error:
        os.write(2, f"cannot start {request['argv'][0]}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(_CANNOT_START)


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


def _wait(pid: int, timeout: float | None, gaze: socket.socket, woken: int) -> int | None:
    """The exit status, or None when time ran out or Gaze has gone."""
    signal.setitimer(signal.ITIMER_REAL, timeout or 0)
    while True:
        finished, status = os.waitpid(pid, os.WNOHANG)
        if finished:
            return os.waitstatus_to_exitcode(status)
        if timeout and not signal.getitimer(signal.ITIMER_REAL)[0]:
            return None
        if gaze.fileno() in select.select([gaze.fileno(), woken], [], [])[0]:
            return None
        os.read(woken, 4096)


def _serve(gaze: socket.socket) -> None:
    confine = runpy.run_path(os.path.join(os.path.dirname(__file__), "confinement.py"))["confine"]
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
        pid = os.fork()
        if not pid:
            _become(request, passed, confine)
        for descriptor in passed:
            os.close(descriptor)
        status = _wait(pid, request["timeout"], gaze, woken)
        if status is None:
            # It may not have made its own group yet.
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        _end_everything(pid)
        gaze.sendall(marshal.dumps(status))


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        _serve(socket.socket(fileno=0))
