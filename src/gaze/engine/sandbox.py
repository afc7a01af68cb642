"""Runs commands in a workspace, confined and supervised."""

import contextlib
import fcntl
import marshal
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from gaze.model.errors import GazeError

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_LOG_TAIL_BYTES = 4000
_PIPE_BYTES, _PIPE_SECONDS = 1 << 20, 0.01


class Limits(Struct, frozen=True):
    writable: tuple[str, ...] | None
    """None where the system cannot confine writes."""
    memory_bytes: int
    watched_as: tuple[str, int] | None = None
    """The ledger's folder and the worker's number, if a guard is to watch the commands."""
    closed_ports: frozenset[int] = frozenset()


class Sandbox:
    """One command at a time. Its output goes to `log`."""

    def __init__(self, limits: Limits, log: Path) -> None:
        self.log = log
        self._limits = limits
        self._socket, theirs = socket.socketpair()
        guarding = (*limits.watched_as, *(limits.writable or ())) if limits.watched_as else ()
        with theirs:
            # In a session of its own, Ctrl-C reaches only Gaze, which then ends things in order.
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", _SUPERVISOR, *map(str, guarding)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def start(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float | None = None,
        channels: Sequence[socket.socket] = (),
        cpu_seconds: float | None = None,
        output: int | None = None,
        busy_timeout: float | None = None,
    ) -> None:
        """The command inherits `channels`, and gets their descriptors as its last arguments.

        It prints to the descriptor `output`, or else to `log`. `busy_timeout` is for a Go program
        with both other limits: it replaces `timeout` while that is busy, and a deadlock ends it.
        """
        request = marshal.dumps(
            {
                "argv": list(argv),
                "cwd": str(cwd),
                "env": dict(env),
                "timeout": timeout,
                "busy_timeout": busy_timeout,
                "cpu": cpu_seconds,
                "log": str(self.log) if output is None else None,
                "writable": self._limits.writable,
                "closed_ports": self._limits.closed_ports,
                "memory": self._limits.memory_bytes,
            }
        )
        descriptors = [channel.fileno() for channel in channels]
        descriptors += [] if output is None else [output]
        socket.send_fds(self._socket, [len(request).to_bytes(8)], descriptors)
        self._socket.sendall(request)

    def wait(self) -> int | None:
        """The command's exit status, or None if it ran out of time."""
        reply = self._socket.recv(64)
        if not reply:
            raise GazeError("the process that supervises the tests was ended; run Gaze again")
        status: int | None = marshal.loads(reply)
        return status

    def run(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float | None,
        cpu_seconds: int | None = None,
    ) -> tuple[int | None, float]:
        """The exit status, as from `wait`, and the seconds that it took."""
        started = time.monotonic()
        self.start(argv, cwd, env, timeout, cpu_seconds=cpu_seconds)
        return self.wait(), time.monotonic() - started

    def run_piped(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float | None,
        cpu_seconds: float | None,
        take: Callable[[bytes], None],
        busy_timeout: float | None = None,
    ) -> tuple[int | None, float]:
        """As `run`, with the output given to `take`. A pipe can be opened as /dev/stderr."""
        started, (ours, theirs) = time.monotonic(), os.pipe()
        with open(ours, "rb", buffering=0) as pipe, open(theirs, "wb"):
            os.set_blocking(ours, False)
            with contextlib.suppress(AttributeError, OSError):
                fcntl.fcntl(ours, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            self.start(argv, cwd, env, timeout, (), cpu_seconds, theirs, busy_timeout)
            # Waking for every line that is printed would cost more than many a test.
            while not select.select([self._socket], [], [], _PIPE_SECONDS)[0]:
                take(pipe.read(_PIPE_BYTES) or b"")
            take(pipe.read(_PIPE_BYTES) or b"")
        return self.wait(), time.monotonic() - started

    def log_tail(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - _LOG_TAIL_BYTES))
            return log.read().decode(errors="replace").strip()

    def interrupt(self) -> None:
        """End the command and every process it started. Safe from any thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.interrupt()
        self._supervisor.wait()
        self._socket.close()
