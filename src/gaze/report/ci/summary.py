"""The summary page of a GitHub Actions job."""

import errno
import os

from gaze.model.errors import Diagnostic

_VARIABLE = "GITHUB_STEP_SUMMARY"
_LARGEST_BYTES = 1024 * 1024  # GitHub drops the whole of a step's summary that is larger.
# Without O_NONBLOCK, a named pipe that nobody reads would hang the job.
_UNIX_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | _UNIX_FLAGS


def wants_step_summary() -> bool:
    return bool(os.environ.get(_VARIABLE))


def append_step_summary(markdown: str) -> list[Diagnostic]:
    """Add to the summary, if there is one. A failure is only a note: the report is not lost."""
    if not wants_step_summary():
        return []
    path = os.environ[_VARIABLE]
    content = markdown.rstrip("\n").encode(errors="backslashreplace") + b"\n"
    try:
        with os.fdopen(os.open(path, _FLAGS, 0o666), "ab") as file:
            size = os.fstat(file.fileno()).st_size
            # A blank line parts it from a paragraph or table that is already there.
            content = b"\n\n" + content if size else content
            if size + len(content) > _LARGEST_BYTES:
                return [_not_written(path, "it would pass GitHub's limit of 1 MiB; lower --top")]
            file.write(content)
    except OSError as error:
        reason = "it is a symbolic link" if error.errno == errno.ELOOP else error.strerror
        return [_not_written(path, reason)]
    return []


def _not_written(path: str, reason: str | None) -> Diagnostic:
    return Diagnostic("step-summary", f"nothing was added to {_VARIABLE} ({path}): {reason}")
