"""Tells, from what Linux shows of its threads, whether a Go program is busy or can never wake.

Go finds a deadlock itself only in a program without C, and importing `net` is enough to link that.
The supervisor imports this, so it uses only the standard library.
"""

import os

_FUTEX = {"x86_64": b"202", "aarch64": b"98"}.get(os.uname().machine)
_TICKS = os.sysconf("SC_CLK_TCK")
_OPERATION_ARGUMENT, _TIMEOUT_ARGUMENT = 2, 4
_FUTEX_PRIVATE = 128

DEADLOCKED = -1000
"""In place of an exit status."""


class GoWatch:
    """Where /proc does not answer, nothing is found."""

    def __init__(self, pid: int) -> None:
        self._folder = f"/proc/{pid}"
        self._asleep: list[bytes] = []

    def cpu_seconds(self) -> float:
        return sum(map(int, _fields(self._folder)[11:13])) / _TICKS

    def is_busy(self) -> bool:
        """Running, or waiting for a processor."""
        return any(_fields(thread)[:1] == [b"R"] for thread in self._threads())

    def is_deadlocked(self) -> bool:
        """No thread can be woken from outside, and none has run since the last call."""
        before, self._asleep = self._asleep, self._sleepers()
        return bool(before) and before == self._asleep

    def _sleepers(self) -> list[bytes]:
        """Each thread's count of turns, if all wait for each other.

        While a timer is pending or a descriptor is awaited, one of them is in `epoll_wait`.
        """
        turns, timed = [], 0
        for thread in self._threads():
            call = _read(f"{thread}/syscall").split()
            if call[:1] != [_FUTEX] or _fields(thread)[:1] != [b"S"]:
                return []
            # Another process may release a shared lock, and a child may send a signal.
            is_private = int(call[_OPERATION_ARGUMENT], 16) & _FUTEX_PRIVATE
            if not is_private or _read(f"{thread}/children"):
                return []
            timed += call[_TIMEOUT_ARGUMENT] != b"0x0"
            turns.append(_read(f"{thread}/status").partition(b"\nvoluntary_ctxt_switches")[2])
        # The runtime's own monitor wakes once a minute. Any other is C code with a timer.
        return turns if timed <= 1 and all(turns) else []

    def _threads(self) -> list[str]:
        try:
            return [f"{self._folder}/task/{each}" for each in os.listdir(f"{self._folder}/task")]
        except OSError:
            return []


def _fields(folder: str) -> list[bytes]:
    """Those of `stat` that follow the name."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
