"""Which files git tracks, and so does not ignore whatever `.gitignore` says."""

import shutil
from bisect import bisect_left
from functools import cached_property
from pathlib import Path


class Tracked:
    """Git is asked at the first question, so a project that ignores nothing never starts it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def holds(self, path: str) -> bool:
        """Of an absolute path. A folder's ends with `/`, and is held if any file in it is."""
        at = bisect_left(self._paths, path)
        found = self._paths[at] if at < len(self._paths) else ""
        return found.startswith(path) if path.endswith("/") else found == path

    @cached_property
    def _paths(self) -> list[str]:
        from gaze.project.git import Git

        names = Git(self._folder).tracked() if shutil.which("git") else []
        prefix = self._folder.as_posix().rstrip("/")
        return sorted(f"{prefix}/{name}" for name in names)
