"""Runs git in a project, and never lets it write to the repository."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gaze.model.errors import GazeError

# Hooks set the first two for the top folder, where the project may be a subfolder.
_IGNORED_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_DIFF_OPTS")
_CONFIG = (
    "core.quotepath=true",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    f"core.hooksPath={os.devnull}",
)


@dataclass(frozen=True)
class Git:
    root: Path
    index: Path | None = None
    """A private index, to use in place of the repository's."""

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        finished = self._run(arguments, stdin)
        if finished.returncode:
            reason = " ".join(finished.stderr.decode(errors="replace").split())
            raise GazeError(
                f"Cannot tell what changed in {self.root}, because git says: {reason.rstrip('.')}. "
                "Run in a sound git checkout, or leave out --diff."
            )
        return finished.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.output(*arguments)).removesuffix("\n")

    def paths(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self.output(command, "-z", *arguments)).split("\0")[:-1]

    def content(self, name: str) -> bytes:
        """Of a file in a commit, or nothing if there is none."""
        return self._run(("cat-file", "blob", name), b"").stdout

    def answer(self, *arguments: str) -> str | None:
        """The output of a command that may fail to find what it is asked for."""
        finished = self._run(arguments, b"")
        return None if finished.returncode else os.fsdecode(finished.stdout).strip()

    def _run(self, arguments: tuple[str, ...], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
        environment = {k: v for k, v in os.environ.items() if k not in _IGNORED_VARIABLES}
        environment["GIT_OPTIONAL_LOCKS"] = "0"
        if self.index:
            environment["GIT_INDEX_FILE"] = str(self.index)
        command = ["git", *(word for setting in _CONFIG for word in ("-c", setting)), *arguments]
        try:
            return subprocess.run(
                command, cwd=self.root, env=environment, input=stdin, capture_output=True
            )
        except OSError as error:
            raise GazeError(
                f"Cannot tell what changed, because git did not start: {error.strerror}. "
                "Install git and put it on PATH, or leave out --diff."
            ) from error
