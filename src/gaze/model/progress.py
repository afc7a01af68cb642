"""How a long run tells its caller where it is."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Protocol

confirmation: ContextVar[Callable[[str], bool] | None] = ContextVar("confirmation", default=None)
"""Asks a yes-or-no question. It is set only while a person at a terminal watches the run."""


class Progress(Protocol):
    def start(self, stage: str, total: int | None = None) -> None:
        """End the stage before, and begin one of `total` steps, or of unknown length."""

    def advance(self, steps: int = 1) -> None:
        """Count finished steps of the current stage. May be called from any thread."""

    def expect(self, seconds: float) -> None:
        """About how long the rest of the stage will take."""

    def found(self, gap: str) -> None:
        """A fault that no test noticed, ahead of the report."""


class SilentProgress:
    """The default, which shows nothing."""

    def start(self, stage: str, total: int | None = None) -> None:
        pass

    def advance(self, steps: int = 1) -> None:
        pass

    def expect(self, seconds: float) -> None:
        pass

    def found(self, gap: str) -> None:
        pass
