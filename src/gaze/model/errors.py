"""What Gaze says when something is wrong."""

from msgspec import Struct


class GazeError(Exception):
    """Gaze was used wrongly or could not measure. The message names the cause and the remedy."""


class Diagnostic(Struct, frozen=True):
    """Something the user should know that did not stop the run."""

    code: str
    """A stable slug, explained in docs/troubleshooting.md."""
    message: str
    file: str | None = None
    line: int | None = None
    unmeasured: bool = False
    """Code was left out that should have been measured, so no gate may pass."""
    package: str | None = None
    """The import path of a Go package that could be analysed only in part."""
