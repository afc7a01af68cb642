"""A project as discovery finds it."""

import re
from pathlib import Path

from msgspec import Struct

from gaze.model.errors import Diagnostic
from gaze.model.settings import Settings


class Project(Struct, frozen=True):
    root: Path
    """Absolute, with symbolic links resolved."""
    settings: Settings
    files: tuple[str, ...]
    """The project's own files, sorted, from the root with `/`: none ignored, built or vendored."""
    targets: tuple[str, ...] = ()
    """The files and folders that the user named, from the root. None means all of it."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """Of the sources that discovery left out, and of settings that do not apply."""
    overridden: frozenset[str] = frozenset()
    """The keys of the settings that were given for this run alone."""
    checkout: Path | None = None
    """Where the user has the project, if `root` is a copy."""

    def is_target(self, file: str) -> bool:
        return not self.targets or any(
            target in (".", file) or file.startswith(target + "/") for target in self.targets
        )

    def is_excluded(self, file: str) -> bool:
        return any(re.search(pattern, file) for pattern in self.settings.paths.exclude)
