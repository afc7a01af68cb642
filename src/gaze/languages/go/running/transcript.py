"""Reads what a test binary printed under `-test.v`."""

import re
from collections.abc import Callable

from msgspec import Struct, field

from gaze.model.outcome import Ending, Trial

# A test's own output may end without a newline just before one of these.
_EVENT = re.compile(
    r"=== (?:RUN|CONT|NAME) +(?P<current>[^\s/]+)"
    r"|(?<! )--- (?P<result>PASS|FAIL|SKIP): (?P<ended>[^\s/]+) "
    r"|^ +(?P<file>[^\s:]+\.go):(?P<line>\d+): "
    r"|^(?P<crash>panic|fatal error): (?P<cause>.*)",
    re.MULTILINE,
)
_FRAME = re.compile(r"^\t\S.*?([^/\n]+_test\.go):(\d+)", re.MULTILINE)
_DENIED = re.compile(r"(/[^\s:]+): (?:permission denied|invalid cross-device link)")
_HANGS = ("all goroutines are asleep", "out of memory", "cannot allocate memory", "test timed out")

Locate = Callable[[str, int], "str | None"]
"""The `file:line` of the assertion at a line of a test file, which is given by its base name."""


class Transcript(Struct):
    status: int | None
    started: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    current: str = ""
    crash: str | None = None
    messages: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    frames: list[tuple[str, int]] = field(default_factory=list)
    denied: str | None = None
    is_contended: bool = False

    @property
    def hung(self) -> bool:
        """Out of time or memory. The kernel kills a process that uses up its processor time."""
        is_stuck = any(words in (self.crash or "") for words in _HANGS)
        return self.status is None or self.status == -9 or is_stuck

    def failing(self) -> list[str]:
        """The test under way counts if the process ended in it."""
        is_cut_short = self.status and not self.hung and (self.crash or not self.failed)
        return list(dict.fromkeys([*self.failed, *([self.current] if is_cut_short else [])]))

    def failure(self, test: str, name: str, locate: Locate, declared_at: str | None) -> Trial:
        places = (locate(*place) for place in self.messages.get(test, ()))
        assertion = next(filter(None, places), None)
        has_crashed = test not in self.failed or (self.crash is not None and test == self.current)
        if assertion or not has_crashed:
            return Trial(name, Ending.FAILED, assertion or declared_at, denied=self.denied)
        assertion = next(filter(None, (locate(*frame) for frame in self.frames)), None)
        return Trial(
            name, Ending.FAILED, assertion, by_crash=assertion is not None, denied=self.denied
        )


def read_transcript(status: int | None, output: str, scratch: str) -> Transcript:
    read = Transcript(status)
    for event in _EVENT.finditer(output):
        if event["current"]:
            read.current = event["current"]
            read.started.append(read.current)
        elif event["result"] == "FAIL":
            read.current = event["ended"]
            read.failed.append(event["ended"])
        elif event["file"]:
            place = event["file"].rpartition("/")[2], int(event["line"])
            read.messages.setdefault(read.current, []).append(place)
        elif event["crash"] and status not in (0, 1):
            read.crash = event["cause"]
            frames = _FRAME.findall(output, event.end())
            read.frames = [(file, int(line)) for file, line in frames]
            break
    read.started = list(dict.fromkeys(read.started))
    if status:
        outside = (path for path in _DENIED.findall(output) if not path.startswith(scratch))
        read.denied = next(outside, None)
        read.is_contended = "address already in use" in output
    return read
