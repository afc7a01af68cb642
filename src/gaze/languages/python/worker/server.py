"""Forks a child for each request, watches it, and reports how it ended."""

import contextlib
import ctypes
import os
import random
import select
import signal
import sys
import time
from collections.abc import Callable

from . import hazards
from .channel import Channel, Message

_PR_SET_CHILD_SUBREAPER = 36
_GLANCE_SECONDS = 0.05

Prepare = Callable[[Message], "Message | None"]
"""Gets ready for a request. It returns the reply if there is no need to fork."""
TakeNeeds = Callable[[], "list[int | str]"]
"""What has been depended on since the last call."""


def fork() -> int:
    """Python reseeds `random` in a child, which would undo a conftest's seed, or ours."""
    state = random.getstate()
    pid = os.fork()
    if not pid:
        random.setstate(state)
    return pid


class Trial:
    """One request, as its child sees it."""

    _getpid, _exit = staticmethod(os.getpid), staticmethod(os._exit)
    _setitimer = staticmethod(signal.setitimer)

    def __init__(self, request: Message, events: Channel, take_needs: TakeNeeds) -> None:
        self._take_needs = take_needs
        self.request = request
        self._events = events
        self._pid = os.getpid()

    def report(self, **event: object) -> None:
        if self._getpid() != self._pid:
            # A test forked, and its child came back into pytest.
            self._exit(0)
        self._events.send(event)

    def begin(self, name: str, position: int | None = None) -> None:
        """Start a step with fresh limits. The kernel ends the process if its CPU time runs out."""
        self.report(kind="begin", name=name, position=position, needs=self._take_needs())
        self._setitimer(signal.ITIMER_PROF, _limit(self.request, "cpu_limit", position) or 0)

    def finish(self, **result: object) -> None:
        self.report(kind="end", needs=self._take_needs(), **result)
        self._exit(0)


class Server:
    # A conftest may freeze the clock for the whole session.
    _clock = staticmethod(time.monotonic)

    def __init__(
        self, gaze: Channel, log: int, prepare: Prepare, take_needs: TakeNeeds, spared: int = 0
    ) -> None:
        self._gaze = gaze
        self._log = log
        self._prepare = prepare
        self._take_needs = take_needs
        self._spared = spared

    def serve(self) -> Trial:
        """Returns only in a child."""
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        captures = hazards.capture_files()
        while request := self._gaze.receive():
            reply = self._prepare(request)
            if reply is None:
                if os.fstat(self._log).st_size:
                    os.ftruncate(self._log, 0)
                self._take_needs()
                reading, writing = os.pipe()
                pid = fork()
                if not pid:
                    os.setpgid(0, 0)
                    os.close(reading)
                    os.close(self._gaze.descriptor)
                    return Trial(request, Channel(writing), self._take_needs)
                os.close(writing)
                reply = self._watch(pid, Channel(reading), request)
                os.close(reading)
                for descriptor in captures:
                    if os.lseek(descriptor, 0, os.SEEK_END):
                        os.ftruncate(descriptor, 0)
                        os.lseek(descriptor, 0, os.SEEK_SET)
            self._gaze.send(reply)
        os._exit(0)

    def _watch(self, pid: int, events: Channel, request: Message) -> Message:
        reply: Message = {"failures": [], "steps": [], "ending": "died", "name": "start-up"}
        started = began = self._clock()
        waits = None
        while True:
            ready = select.select([events, self._gaze], [], [], _GLANCE_SECONDS)[0]
            now = self._clock()
            if self._gaze in ready:
                break
            if ready:
                event = events.receive()
                if event is None:
                    break
                kind = event.pop("kind")
                if kind == "failure":
                    reply["failures"].append(event)
                    continue
                if kind == "verified":
                    failure = next(
                        f for f in reversed(reply["failures"]) if f["name"] == event["name"]
                    )
                    failure.update(event, repeated=True)
                    continue
                step = reply["name"], reply.get("position"), began, now - began, event.pop("needs")
                reply["steps"].append(step)
                reply.update(event)
                began, waits = now, None
                if kind == "end":
                    reply["ending"] = event.get("ending", "finished")
                    break
            elif hazards.has_ended(pid):
                break
            else:
                earlier, waits = waits, hazards.lock_waits(pid)
                if waits and waits == earlier:
                    reply["ending"] = "deadlock"
                    break
            if _is_past(now - began, _limit(request, "clock_limit", reply.get("position"))):
                reply["ending"] = "clock"
                break
            if _is_past(now - started, request["total_limit"]):
                reply["ending"] = "clock"
                break
        reply["status"] = self._end(pid, reply.get("status"))
        # The child left its last marks in the memory that we share.
        reply["last_needs"] = self._take_needs()
        if reply["ending"] == "died" and reply["status"] == -signal.SIGPROF:
            reply["ending"] = "cpu"
        return reply

    def _end(self, pid: int, reported: int | None) -> int:
        for end in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                end(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        while orphans := hazards.children(os.getpid()) - {self._spared}:
            for orphan in orphans:
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)
        return status if reported is None else reported


def _limit(request: Message, kind: str, position: int | None) -> float | None:
    limit: float | None = request[kind]
    return limit and limit + (request["collection_limit"] if position is None else 0)


def _is_past(seconds: float, limit: float | None) -> bool:
    return limit is not None and seconds > limit
