"""The process that answers the system calls of one sandbox's tests.

It is the supervisor's parent, since Linux may let a process read the memory of its descendants
only. It guards against accidents: a program that sets out to race it can get past.
"""

import errno
import os
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from functools import partial

from gaze.engine import network, seccomp
from gaze.engine.file_guard import FileGuard, remove_claimed
from gaze.engine.ledger import Ledger
from gaze.engine.seccomp import Call, Handler
from gaze.engine.server_guard import ServerGuard

HIDDEN = "hidden"
"""The ledger's mark that a process could not be looked into."""


def is_available() -> bool:
    if not seccomp.is_supported() or not _may_read_descendants():
        return False
    listeners = []

    def try_filter() -> None:
        try:
            listeners.append(seccomp.install(()))
        except OSError:
            return
        os.close(listeners[0])

    # A filter binds only the thread that installs it.
    thread = threading.Thread(target=try_filter)
    thread.start()
    thread.join()
    return bool(listeners) and network.can_find_listeners()


def _may_read_descendants() -> bool:
    try:
        with open("/proc/sys/kernel/yama/ptrace_scope") as scope:
            return int(scope.read()) <= (2 if os.geteuid() == 0 else 1)
    except OSError:
        return os.path.exists("/proc/self/mem")


class Guard:
    """Making one forks. The parent stays behind to answer, and only the child returns."""

    def __init__(self, folder: str, worker: int, writable: Sequence[str]) -> None:
        self._ledger = Ledger(folder)
        self._claims = self._ledger.claims(os.getpid())
        journal = os.open(self._ledger.journal(worker), os.O_WRONLY | os.O_APPEND)

        def note(entry: bytes) -> None:
            os.write(journal, entry + b"\0")

        self._handlers: dict[str, Handler] = {
            **FileGuard(
                writable, self._claims, note, self._ledger.load(f"copy-{worker}")
            ).handlers(),
            **ServerGuard(self._ledger, worker, note).handlers(),
            # What goes through a ring passes no filter. Libraries then use ordinary calls.
            "io_uring_setup": lambda _: errno.ENOSYS,
        }
        self.link, parents_end = socket.socketpair()
        """Becomes readable if the guard dies."""
        signal.signal(signal.SIGCHLD, _end_with_child)
        if os.fork():
            self.link.close()
            os.close(0)
            self._answer(parents_end)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        parents_end.close()

    def _answer(self, child: socket.socket) -> None:
        handlers = {name: partial(self._handle, each) for name, each in self._handlers.items()}
        for listener in socket.recv_fds(child, 1, 1)[1]:
            seccomp.answer(listener, handlers)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.wait()
        sys.exit()

    def _handle(self, handler: Handler, call: Call) -> int | bytes | None:
        try:
            return handler(call)
        except seccomp.Hidden:
            if not _is_ending(call[0]):
                self._ledger.mark(HIDDEN)
        except seccomp.Unreadable:
            pass
        except OSError as error:
            # A call that could not be judged does not run.
            return error.errno
        return None

    def watch_this_thread(self) -> None:
        listener = seccomp.install(self._handlers)
        socket.send_fds(self.link, [b"."], [listener])
        os.close(listener)

    def clean_up(self) -> None:
        remove_claimed(self._claims)


def _is_ending(thread: int) -> bool:
    """The files in /proc of a process that was just killed belong to root."""
    try:
        with open(f"/proc/{thread}/statm") as sizes:
            return sizes.read().startswith("0 ")
    except OSError:
        return True


def _end_with_child(*_: object) -> None:
    if os.waitpid(-1, os.WNOHANG)[0]:
        os._exit(0)
