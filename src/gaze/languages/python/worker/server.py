"""Forks a child for each request, watches it, and reports how it ended."""

import _socket
import contextlib
import ctypes
import os
import random
import select
import signal
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from . import hazards
from .channel import Channel, Message

_PR_SET_CHILD_SUBREAPER = 36
_GLANCE_SECONDS, _TEARDOWN_SECONDS = 0.05, 60
# Kept here, because gevent replaces them with versions that run its event loop.
_fork, _waitpid, _select = os.fork, os.waitpid, select.select
_socketpair = _socket.socketpair

Prepare = Callable[[Message], "Message | None"]
"""Gets ready for a request. It returns the reply if there is no need to fork."""
TakeNeeds = Callable[[], "list[int | str]"]
"""What has been depended on since the last call."""


def fork() -> int:
    """Python reseeds `random` in a child, which would undo a conftest's seed, or ours."""
    state = random.getstate()
    pid = _fork()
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
        self.has_failed = False
        self._pid = os.getpid()

    def report(self, **event: object) -> None:
        if self._getpid() != self._pid:
            # A test forked, and its child came back into pytest.
            self._exit(0)
        self.has_failed |= event["kind"] == "failure"
        self._events.send(event)

    def begin(self, name: str, position: int | None = None) -> None:
        """Start a step with fresh limits. The kernel ends the process if its CPU time runs out."""
        self.report(kind="begin", name=name, position=position, needs=self._take_needs())
        self._setitimer(signal.ITIMER_PROF, _limit(self.request, "cpu_limit", position) or 0)

    def finish(self, **result: object) -> None:
        self.report(kind="end", needs=self._take_needs(), **result)
        self._exit(0)

    def stay(self) -> bool:
        """End the request, and wait for another. False if none will come."""
        self._setitimer(signal.ITIMER_PROF, 0)
        self.report(kind="end", needs=self._take_needs(), status=0, stays=True)
        request = self._events.receive()
        self.request = request or self.request
        return request is not None


class _Child(NamedTuple):
    pid: int
    link: _socket.socket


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
        self._staying: _Child | None = None

    def serve(self) -> Trial | None:
        """Returns a trial in each child, and None when Gaze has no more to ask."""
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        captures = hazards.capture_files()
        while request := self._gaze.receive():
            reply = self._dismiss() if "dismiss" in request else self._prepare(request)
            if reply is None:
                self._take_needs()
                if child := self._staying:
                    Channel(child.link.fileno()).send(request | {"edit": True})
                else:
                    if os.fstat(self._log).st_size:
                        os.ftruncate(self._log, 0)
                    ours, theirs = _socketpair()
                    if not (pid := fork()):
                        os.setpgid(0, 0)
                        ours.close()
                        os.close(self._gaze.descriptor)
                        events = Channel(hazards.set_aside(theirs.detach()))
                        return Trial(request, events, self._take_needs)
                    theirs.close()
                    child = _Child(pid, ours)
                reply = self._watch(child, request)
                for descriptor in captures:
                    if os.lseek(descriptor, 0, os.SEEK_END):
                        os.ftruncate(descriptor, 0)
                        os.lseek(descriptor, 0, os.SEEK_SET)
            self._gaze.send(reply | {"stays": self._staying is not None})
        self._dismiss()
        return None

    def _dismiss(self) -> Message:
        """Let the child that stayed tear down what it kept."""
        if child := self._staying:
            child.link.shutdown(_socket.SHUT_WR)
            _select([child.link], [], [], _TEARDOWN_SECONDS)
            self._end(child, 0)
        return {}

    def _watch(self, child: _Child, request: Message) -> Message:
        pid, events = child.pid, Channel(child.link.fileno())
        reply: Message = {"failures": [], "steps": [], "ending": "died", "name": "start-up"}
        started = began = self._clock()
        waits = None
        while True:
            ready = _select([events, self._gaze], [], [], _GLANCE_SECONDS)[0]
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
                # It may have said its last words since we looked.
                if not _select([events], [], [], 0)[0]:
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
        if reply.get("stays"):
            self._staying = child
        else:
            reply["status"] = self._end(child, reply.get("status"))
        # The child left its last marks in the memory that we share.
        reply["last_needs"] = self._take_needs()
        if reply["ending"] == "died" and reply["status"] == -signal.SIGPROF:
            reply["ending"] = "cpu"
        return reply

    def _end(self, child: _Child, reported: int | None) -> int:
        pid, self._staying = child.pid, None
        child.link.close()
        for end in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                end(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(_waitpid(pid, 0)[1])
        while orphans := hazards.children(os.getpid()) - {self._spared}:
            for orphan in orphans:
                os.kill(orphan, signal.SIGKILL)
                _waitpid(orphan, 0)
        return status if reported is None else reported


def _limit(request: Message, kind: str, position: int | None) -> float | None:
    limit: float | None = request[kind]
    return limit and limit + (request["collection_limit"] if position is None else 0)


def _is_past(seconds: float, limit: float | None) -> bool:
    return limit is not None and seconds > limit
