"""How a long run tells its caller where it is."""

from typing import Protocol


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
