"""What the system can tell us about a process: whether it is safe to fork, or stuck for good."""

import fcntl
import os
import stat
import threading
from collections.abc import Container

# futex(2), by machine.
_FUTEX = {"x86_64": "202", "aarch64": "98"}.get(os.uname().machine)
_FUTEX_PRIVATE_FLAG = 128

# Far above what tests use, and within the default limit of macOS.
_ASIDE = 200


def descriptors() -> dict[int, os.stat_result]:
    found = {}
    for name in os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else map(str, range(1024)):
        try:
            found[int(name)] = os.fstat(int(name))
        except OSError:
            continue
    return found


def capture_files() -> list[int]:
    """The nameless files in which pytest collects output. Every fork shares them."""
    return [
        descriptor
        for descriptor, status in descriptors().items()
        if stat.S_ISREG(status.st_mode) and not status.st_nlink and not status.st_size
    ]


def set_aside(descriptor: int) -> int:
    """Move it to where broken code, whose numbers may be one out, does not write or close."""
    moved = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _ASIDE)
    os.close(descriptor)
    return moved


def children(pid: int) -> set[int]:
    return {int(child) for child in _read(f"/proc/{pid}/task/{pid}/children").split()}


def _read(path: str) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return ""
    try:
        return os.read(descriptor, 1 << 16).decode(errors="replace")
    except OSError:
        return ""
    finally:
        os.close(descriptor)


def obstacle_to_forking(open_before: set[int]) -> str | None:
    """What was started at import that a fork would lose, or share with the next fork."""
    if threading.active_count() > 1:
        return "a thread is started"
    if children(os.getpid()):
        return "a process is started"
    harmless = open_before.union(capture_files())
    for descriptor, status in descriptors().items():
        is_write_only = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
        is_log = stat.S_ISREG(status.st_mode) and is_write_only
        if descriptor not in harmless and not is_log and not stat.S_ISCHR(status.st_mode):
            return "a file or socket is opened"
    return None


def has_ended(pid: int) -> bool:
    """True for a child that has died while a process that it forked holds its pipe open."""
    return _read(f"/proc/{pid}/stat").rpartition(") ")[2].startswith("Z")


def lock_waits(pid: int, timed: Container[int] = (), but: int = 0) -> list[str] | None:
    """If every thread waits for a lock with no time limit, how often each has been scheduled.

    The same answer twice proves a deadlock: no thread ran in between, so none ever will. The
    threads in `timed` may have a time limit, and the thread `but` may do anything.
    """
    if not _FUTEX or not os.path.isdir(f"/proc/{pid}/task") or _may_be_signalled(pid):
        return None
    switches = []
    for thread in map(int, os.listdir(f"/proc/{pid}/task")):
        folder = f"/proc/{pid}/task/{thread}"
        if _read(f"{folder}/children"):
            return None
        if thread == but:
            continue
        call = _read(f"{folder}/syscall").split()
        if len(call) < 5 or call[0] != _FUTEX or not int(call[2], 16) & _FUTEX_PRIVATE_FLAG:
            return None
        if thread not in timed:
            if call[4] != "0x0":
                return None
            switches.append(_read(f"{folder}/status").partition("voluntary_ctxt_switches")[2])
    return switches


def others_blocked(timed: Container[int]) -> list[str] | None:
    return lock_waits(os.getpid(), timed, but=threading.get_native_id())


def _may_be_signalled(pid: int) -> bool:
    """A handler for SIGALRM means that a timer may yet end the wait."""
    status = _read(f"/proc/{pid}/status").partition("SigCgt:")[2].split()
    return not status or bool(int(status[0], 16) >> 13 & 1)
