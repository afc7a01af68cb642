"""The little that runs inside a Dask worker: it starts a host for each run, and passes bytes.

The work is in a process of its own so that it cleans up when the worker is killed, and runs the
Gaze that is installed now rather than the one that the worker once imported.
"""

import contextlib
import queue
import socket
import subprocess
import sys
import threading
import time
from multiprocessing.connection import Connection

from distributed import Status, Worker, get_worker

_POLL_SECONDS = 0.2
_hosts: dict[str, "_Host"] = {}


class _Host:
    def __init__(self, lease: str, worker: Worker) -> None:
        pairs = [socket.socketpair() for _ in range(worker.state.nthreads)]
        theirs = [pair[1].fileno() for pair in pairs]
        # In a session of its own, it outlives a signal to the worker's group, and cleans up.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gaze.extras.cluster.host", *map(str, theirs)],
            stdin=subprocess.PIPE,
            pass_fds=theirs,
            start_new_session=True,
        )
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        for ours, other in pairs:
            other.close()
            self._idle.put(Connection(ours.detach()))
        _hosts[lease] = self
        threading.Thread(target=self._end_with, args=(lease, worker), daemon=True).start()

    def _end_with(self, lease: str, worker: Worker) -> None:
        """The scheduler drops the lease's task when its client lets go of it, or is gone."""
        while (task := worker.state.tasks.get(lease)) and task.state == "memory":
            # A worker that closes keeps its tasks, and waits for those that are running.
            if worker.status in (Status.closing, Status.closed):
                break
            time.sleep(_POLL_SECONDS)
        del _hosts[lease]
        self._process.communicate()

    def ask(self, parts: tuple[bytes, ...]) -> bytes | None:
        connection = self._idle.get()
        try:
            with contextlib.suppress(EOFError, OSError):
                for part in parts:
                    connection.send_bytes(part)
                return connection.recv_bytes()
            return None
        finally:
            self._idle.put(connection)


def relay(key: bytes, *parts: bytes) -> bytes | None:
    """The host's answer, or None if it is gone. With no parts, start it.

    Every version of Gaze must keep this signature, and answer an empty message with its version.
    """
    lease = key.decode()
    if not parts:
        return _Host(lease, get_worker()).ask((b"",))
    host = _hosts.get(lease)
    return host.ask(parts) if host else None
