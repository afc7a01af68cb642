"""A progress bar on stderr, for a person at a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gaze.model.progress import Progress, SilentProgress, confirmation
from gaze.report.terminal import printable

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar that erases itself at the end; silence if stderr is not a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield SilentProgress()
        return
    # Importing rich takes a noticeable share of a short run.
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed}/{task.total}", markup=False),
        progress.TimeElapsedColumn(),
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


class _Bar:
    def __init__(self, display: "rich.progress.Progress") -> None:
        self._display = display
        self._task = display.add_task("Starting", total=None)

    def start(self, stage: str, total: int | None = None) -> None:
        finished = self._task
        self._display.update(finished, visible=False)
        # The finished task is kept, as another thread may be about to advance it.
        self._task = self._display.add_task(printable(stage), total=total)

    def confirm(self, question: str) -> bool:
        self._display.stop()
        sys.stderr.write("\n".join(map(printable, question.split("\n"))) + " [y/N] ")
        sys.stderr.flush()
        answer = sys.stdin.readline()
        self._display.start()
        return answer.strip().lower() in ("y", "yes")

    def advance(self, steps: int = 1) -> None:
        self._display.advance(self._task, steps)
