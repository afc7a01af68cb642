"""Reads what a test binary printed, with or without `-test.v`."""

import re
from collections.abc import Callable, Iterator

from gaze.model.outcome import Ending, Trial

# A test's own output may end without a newline just before one of these.
_EVENT = re.compile(
    r"=== (?P<step>RUN|PAUSE|CONT|NAME) ++(?P<test>\S+)"
    r"|--- (?P<result>PASS|FAIL|SKIP): (?P<ended>\S+) \("
)
_CRASH = re.compile(r"^(?:panic|fatal error): (.*)", re.MULTILINE)
_VERDICT = re.compile(r"^PASS$", re.MULTILINE)
_MESSAGE = re.compile(r"^ ++([^\s:]+\.go):(\d{1,9}): ", re.MULTILINE)
_FRAME = re.compile(r"^[ \t]++[^\n]*/([^/\n]+_test\.go):(\d{1,9})", re.MULTILINE)
# Frameworks recover from a panic, and then fail the test as they would for an assertion.
_RECOVERED = re.compile(
    r"\[PANICKED\]|[Tt]est [Pp]anicked|^PANIC: |race detected during|/runtime/panic\.go:\d",
    re.MULTILINE,
)
_FAILED_SPEC = re.compile(
    r"\[FAILED\](?:(?: in|(?s:.{0,4000}?)\sIn) \[[^\n]*/([^/\n]+_test\.go):(\d{1,9}))?"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_REFUSALS = ("permission denied", "invalid cross-device link")
_DENIED = re.compile(rf"(?<![^\s\"'=])(/[^\s:]++): (?:{'|'.join(_REFUSALS)})")
_HANGS = ("all goroutines are asleep", "out of memory", "cannot allocate memory", "test timed out")
_KEPT_BYTES = 4 << 20
_OUTLINE = re.compile(rb"=== [A-Z]+ ++[^\s/]++\n|--- (?:[A-Z]+: [^\s/]++|FAIL: \S++) \(")

Locate = Callable[[str, int, bool], "str | None"]
"""The `file:line` of a test file, which is given by its base name, if an assertion is there or if
the last argument is true."""


class Output:
    """Takes any amount. Of all but the last few megabytes, it keeps only what names the tests."""

    def __init__(self) -> None:
        self._outline: list[bytes] = []
        self._recent = bytearray()

    def take(self, more: bytes) -> None:
        self._recent += more
        if len(self._recent) > 2 * _KEPT_BYTES:
            end = self._recent.find(b"\n", -_KEPT_BYTES) + 1 or len(self._recent) - _KEPT_BYTES
            for found in _OUTLINE.finditer(self._recent, 0, end):
                self._outline.append(bytes(found[0]).rstrip() + b"\n")
            del self._recent[:end]

    def text(self) -> str:
        return b"".join([*self._outline, self._recent]).decode(errors="replace")


class Transcript:
    """A test is named as it is declared. The empty name stands for what runs outside any."""

    def __init__(self, status: int | None, output: str, scratch: str) -> None:
        self.status = status
        self.started: dict[str, None] = {}
        self.passed: set[str] = set()
        self.parallel: set[str] = set()
        self.current = ""
        self.denied: str | None = None
        self.is_contended = bool(status) and "address already in use" in output
        self._output, self._scratch = output, scratch
        self._failed: list[str] = []
        self._printed: dict[str, list[slice]] = {}
        self._crash = _CRASH.search(output) if status not in (0, 1) else None
        self._read()
        if status and any(words in output for words in _REFUSALS):
            outside = (path for path in _DENIED.findall(output) if not path.startswith(scratch))
            self.denied = next(outside, None)

    def _read(self) -> None:
        name, start = "", 0
        for event in _EVENT.finditer(self._output):
            named = event["test"] or event["ended"]
            test, _, subtest = named.partition("/")
            if not subtest and self._output[event.start() - 1 : event.start()] == " ":
                continue  # A test has logged the output of another.
            self._printed.setdefault(name, []).append(slice(start, event.start()))
            name, start, self.current = named, event.start(), test
            if event["result"] == "FAIL":
                self._failed.append(named)
            elif subtest:
                continue
            elif event["result"]:
                self.passed.add(test)
            elif event["step"] == "PAUSE":
                self.parallel.add(test)
            else:
                self.started[test] = None
        self._printed.setdefault(name, []).append(slice(start, None))
        # A test may have printed a panic of its own, or of a child, long before the end.
        if self._crash:
            self._crash = _CRASH.search(self._output, start) or self._crash
        if self.current in self.passed:
            self.current = next((t for t in self.started if not self._has_ended(t)), "")

    def turns_of(self, test: str) -> list["Transcript"]:
        """One for each time that it ran, under `-test.count`."""
        turns = re.split(rf"(?==== RUN +{re.escape(test)}\n)", self._output)[1:]
        return [Transcript(self.status, each, self._scratch) for each in turns]

    def _has_ended(self, test: str) -> bool:
        return test in self.passed or test in self._failed

    @property
    def hung(self) -> bool:
        """Out of time or memory. The kernel kills a process that uses up its processor time."""
        is_stuck = self._crash is not None and any(words in self._crash[1] for words in _HANGS)
        return self.status is None or self.status == -9 or is_stuck

    def failing(self) -> list[str]:
        """The test under way counts if the process ended in it."""
        if self.status == 0:
            return []
        failed = [name.partition("/")[0] for name in self._failed]
        is_cut_short = not self.hung and (self._crash or not failed)
        return list(dict.fromkeys([*failed, *([self.current] if is_cut_short else [])]))

    def culprits(self) -> list[str]:
        return self.failing() or ([self.current] if self.hung else [])

    def printed_by(self, test: str) -> str:
        names = [name for name in dict.fromkeys(self._failed) if name.partition("/")[0] == test]
        printed = "".join(map(self._text, names or [test])) if test else ""
        crash = self._output[self._crash.start() :] if self._crash and test == self.current else ""
        return (printed if crash in printed else printed + crash) or self._output

    def _text(self, name: str) -> str:
        return _COLOUR.sub("", "".join(self._output[part] for part in self._printed.get(name, ())))

    def failure(self, test: str, name: str, locate: Locate, declared_at: str | None) -> Trial:
        """`declared_at` stands for an assertion whose place is not known."""
        ways = self._ways_of_failing(test, locate, declared_at)
        assertion, by_crash = min(ways, key=lambda way: (not way[0], way[1]))
        by_crash = by_crash and assertion is not None
        return Trial(name, Ending.FAILED, assertion, by_crash=by_crash, denied=self.denied)

    def _ways_of_failing(
        self, test: str, locate: Locate, declared_at: str | None
    ) -> Iterator[tuple[str | None, bool]]:
        """Each with the place of an assertion, and whether it was a crash."""

        def first(pattern: re.Pattern[str], text: str) -> str | None:
            found = pattern.findall(text)
            places = (locate(file.rpartition("/")[2], int(line), False) for file, line in found)
            return next(filter(None, places), None)

        failed = [name for name in self._failed if name.partition("/")[0] == test]
        texts = {name: self._text(name) for name in failed}
        for text in texts.values():
            yield first(_MESSAGE, text), False
        has_crashed = self._crash is not None and test == self.current
        if has_crashed and self._crash:
            yield first(_FRAME, self._output[self._crash.end() :]), True
        elif not failed:
            # With every test passed, TestMain has checked something.
            is_deliberate = not test and _VERDICT.search(self._output)
            yield declared_at if is_deliberate else None, False
        for name in failed[:-1] if has_crashed else failed:
            if not any(other.startswith(f"{name}/") for other in failed):
                text = texts[name]
                last = max((found.start() for found in _MESSAGE.finditer(text)), default=0)
                if specs := _FAILED_SPEC.findall(text):
                    places = (locate(file, int(line), True) for file, line in specs if file)
                    yield next(filter(None, places), declared_at), False
                elif "[PANICKED]" in text or _RECOVERED.search(text, last):
                    yield first(_FRAME, text), True
                else:
                    yield declared_at, False
