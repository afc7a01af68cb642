"""Keeps the proved fixes in `.gaze`, so that reports can show each beside its gap."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from gaze.measure.stored import is_inside, source_digests
from gaze.model.errors import GazeError
from gaze.model.project import Project
from gaze.project.json_files import read_json
from gaze.project.secrets import hide_secrets
from gaze.project.state import state_folder, write_atomically

if TYPE_CHECKING:
    from gaze.fix.result import Result

_FILE = "fixes.json"


class _Stored(Struct):
    sources: dict[str, str]
    """The digest of each source and test when the fixes were proved."""
    diffs: dict[str, str]
    """By the id of the effect."""


def keep_fixes(project: Project, sources: Mapping[str, str], result: "Result") -> None:
    """They join those of earlier runs on the same code. A read-only project keeps none."""
    from gaze.fix.diff import unified_diff

    hide, proposals = hide_secrets(project.settings), defaultdict(list)
    for proposal, targets in result.closes.items():
        for effect in {target.id for target in targets if target.effect}:
            proposals[effect].append(proposal)
    diffs = {
        effect: hide(unified_diff(result.draft(own)).decode(errors="replace"))
        for effect, own in proposals.items()
    }
    if diffs:
        stored = _Stored(dict(sources), current_fixes(project.root) | diffs)
        with suppress(GazeError, OSError):
            content = json.dumps(msgspec.to_builtins(stored)).encode()
            write_atomically(state_folder(project.root) / _FILE, content)


def current_fixes(root: Path) -> dict[str, str]:
    """None once any source or test has changed: the proof may have rested on it."""
    try:
        stored = msgspec.convert(read_json(root / ".gaze" / _FILE), _Stored)
    except (OSError, ValueError):
        return {}
    present = (file for file in stored.sources if is_inside(root, file))
    return stored.diffs if source_digests(root, present) == stored.sources else {}
