"""Says on stderr where a run is: with a bar at a terminal, and in a log only if it is long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gaze.model.progress import Progress, confirmation
from gaze.report.terminal import printable

if TYPE_CHECKING:
    import rich.progress

_LONG_SECONDS, _LINE_SECONDS = 20, 60
_MOST_FOUND = 20


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield _Lines()
        return
    # Importing rich takes a noticeable share of a short run.
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed}/{task.total}", markup=False),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}", markup=False),
        console=Console(stderr=True, emoji=False),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as display:
        bar = _Bar(display)
        token = confirmation.set(bar.confirm if sys.stdin and sys.stdin.isatty() else None)
        try:
            yield bar
        finally:
            confirmation.reset(token)


class _Lines:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._found: set[str] = set()
        self._is_long = False
        _Lines.start(self, "Starting")

    def start(self, stage: str, total: int | None = None) -> None:
        self._stage, self._total, self._done = stage, total or 0, 0
        self._expected, self._known = 0.0, 0
        self._since = self._said = time.monotonic()

    def expect(self, seconds: float) -> None:
        self._expected, self._known, self._since = seconds, self._done, time.monotonic()
        if seconds > _LONG_SECONDS:
            self._is_long = True
            self._say(
                f"{self._stage}: {self._total - self._done} to try, {self._left()}. Ctrl-C "
                "reports what is proved so far, and --budget sets a limit."
            )

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if time.monotonic() - self._said > _LINE_SECONDS:
            self._said = time.monotonic()
            self._say(f"{self._stage}: {self._done} of {self._total}, {self._left()}")

    def found(self, gap: str) -> None:
        is_long = self._is_long or time.monotonic() - self._began > _LONG_SECONDS
        if is_long and len(self._found) < _MOST_FOUND and gap not in self._found:
            self._found.add(gap)
            self._say(f"found {gap}")

    def _left(self) -> str:
        """The first guess gives way to the measured rate as the work gets done."""
        share = (self._done - self._known) / max(1, self._total - self._known)
        whole = time.monotonic() - self._since + (1 - share) * self._expected
        if share > 0.1:
            whole = (time.monotonic() - self._since) / share
        seconds = whole * (1 - share)
        return (
            f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {seconds:.0f} s left"
        )

    def _say(self, line: str) -> None:
        if sys.stderr:
            print(f"gaze: {printable(line)}", file=sys.stderr, flush=True)


class _Bar(_Lines):
    def __init__(self, display: "rich.progress.Progress") -> None:
        super().__init__()
        self._display = display
        self._task = display.add_task("Starting", total=None, left="")

    def start(self, stage: str, total: int | None = None) -> None:
        super().start(stage, total)
        # The finished task is kept, as another thread may be about to advance it.
        self._display.update(self._task, visible=False)
        self._task = self._display.add_task(printable(stage), total=total, left="")

    def expect(self, seconds: float) -> None:
        super().expect(seconds)
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        self._display.update(self._task, advance=steps, left=self._left() if self._expected else "")

    def _say(self, line: str) -> None:
        self._display.console.print(printable(line), markup=False, highlight=False, soft_wrap=True)

    def confirm(self, question: str) -> bool:
        self._display.stop()
        sys.stderr.write("\n".join(map(printable, question.split("\n"))) + " [y/N] ")
        sys.stderr.flush()
        answer = sys.stdin.readline()
        self._display.start()
        return answer.strip().lower() in ("y", "yes")
