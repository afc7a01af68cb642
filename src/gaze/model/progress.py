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


class SilentProgress:
    """The default, which shows nothing."""

    def start(self, stage: str, total: int | None = None) -> None:
        pass

    def advance(self, steps: int = 1) -> None:
        pass
