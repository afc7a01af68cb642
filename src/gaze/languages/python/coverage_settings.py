"""What a project tells coverage.py to leave out."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gaze.model.errors import GazeError
from gaze.project.digests import content_digest
from gaze.project.limits import SETTINGS_BYTES, read_limited

if TYPE_CHECKING:
    from coverage.config import CoverageConfig

_VARIABLE = "COVERAGE_RCFILE"
# In the order in which coverage.py tries them. It uses the first that has settings for it.
_FILES = (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml")
_OMIT = re.compile(rb"(?i)\bomit[\"']?\s*[=:]")


def exclusion_pattern(root: Path) -> str:
    from coverage.misc import join_regex

    config = _read(root)
    return join_regex(config.exclude_list + config.exclude_also)


def settings_digests(root: Path) -> list[tuple[str, str | None]]:
    """Of all that `exclusion_pattern` may read: some files, and the variables that they name."""
    found: list[tuple[str, str | None]] = []
    for path in _candidates(root):
        with suppress(OSError):
            content = read_limited(path, SETTINGS_BYTES)
            names = re.findall(r"\$\{?(\w+)", content.decode(errors="replace"))
            found += [(path.name, content_digest(content)), *((n, os.getenv(n)) for n in names)]
    return found


def omitted(root: Path, files: Collection[str]) -> set[str]:
    """Those of the files that `omit` names, under `run` or `report`."""
    # Importing coverage.py is slow, and most runs have no other need of it at their start.
    if not any(map(_may_omit, _candidates(root))):
        return set()
    from coverage.exceptions import CoverageException
    from coverage.files import GlobMatcher

    config = _read(root)
    patterns = [*config.run_omit, *(config.report_omit or ())]
    patterns += [os.path.normpath(root / p) for p in patterns if not p.startswith(("*", "?"))]
    try:
        matcher = GlobMatcher(patterns)
    except (CoverageException, re.error) as error:
        raise GazeError(
            f"coverage.py cannot use `omit` in {config.config_file}: {error}. Correct it."
        ) from error
    return {file for file in files if patterns and matcher.match(str(root / file))}


def _may_omit(path: Path) -> bool:
    with suppress(OSError):
        return _OMIT.search(read_limited(path, SETTINGS_BYTES)) is not None
    return False


def _candidates(root: Path) -> list[Path]:
    if not (named := os.environ.get(_VARIABLE)):
        return [root / name for name in _FILES]
    for path in (Path(named).absolute(), root / named):
        if path.is_file():
            return [path]
    raise GazeError(f"{_VARIABLE} names {named}, which is not a file. Correct it, or unset it.")


def _read(root: Path) -> "CoverageConfig":
    # `Coverage()` would look in the working directory, which another thread relies on.
    from coverage.config import CoverageConfig
    from coverage.exceptions import CoverageException

    config = CoverageConfig()
    for path in _candidates(root):
        is_its_own = path.name.startswith(".") or bool(os.environ.get(_VARIABLE))
        try:
            if config.from_file(str(path), lambda _: None, our_file=is_its_own):
                break
        except (CoverageException, ValueError, re.error) as error:
            raise GazeError(
                f"coverage.py cannot read its settings in {path}: {error}. Correct them: "
                "Gaze uses them to tell which files and lines count."
            ) from error
    return config
