"""A reports folder as Gooze's OCI artifact.

Gooze's reports are also its cache, so a pull must make the next run warm. Ours is in `.gaze`, and
travels with the reports.
"""

import re
from pathlib import Path

from gaze.compat.gooze.shapes.folder import OWN_FILES, ReportsFolder
from gaze.engine.store import FILE
from gaze.extras.registry.address import Address, Kind
from gaze.extras.registry.archive import BadArchiveError
from gaze.extras.registry.state import EVIDENCE, arrivals, take_in_evidence
from gaze.extras.registry.transfer import downloaded, upload
from gaze.model.errors import GazeError
from gaze.project.state import write_together

KIND = Kind(
    "application/vnd.gooze.reports.v1+gzip",
    "gooze-reports.tgz",
    "gooze report push",
    "GOOZE_REGISTRY_",
)

_PACKED_EVIDENCE = f"_gaze-{FILE}"
# An artifact may hold the cache of another version, which is passed over.
_ANY_CACHE = r"_gaze-[\w.-]{1,64}"


def push_reports(folder: ReportsFolder, root: Path | None, address: Address) -> None:
    """With the cache of the project at `root`, if there is one."""
    parts = [each for each in (folder, *folder.shards()) if each.record.exists()] or [folder]
    files = {}
    for part in parts:
        part.read()
        for path in part.own_files():
            if not _is_plain_file(path):
                raise GazeError(f"{path} is missing, or is a link; run gooze run again")
            files[path.relative_to(folder.path).as_posix()] = path
    if root and _is_plain_file(evidence := root / ".gaze" / EVIDENCE):
        files[_PACKED_EVIDENCE] = evidence
    upload(address, KIND, files)


def pull_reports(folder: ReportsFolder, root: Path | None, address: Address) -> None:
    """The whole run and each shard replace their like. The others stay, for a merge."""
    folder.require_writable()
    with downloaded(address, KIND, f"{OWN_FILES}|{_ANY_CACHE}") as pulled:
        files = {name: path for name, path in pulled.items() if not re.fullmatch(_ANY_CACHE, name)}
        parts = {name.rpartition("/")[0]: path.parent for name, path in files.items()}
        listed = {path for part in parts.values() for path in ReportsFolder(part).own_files()}
        if not listed:
            raise BadArchiveError("it holds no reports that this gooze can read")
        if listed != set(files.values()):
            raise BadArchiveError("its reports are damaged or incomplete")
        replaced = [p for part in parts for p in ReportsFolder(folder.path / part).own_files()]
        contents = arrivals(folder.path, files)
        if root and _PACKED_EVIDENCE in pulled:
            take_in_evidence(root, pulled[_PACKED_EVIDENCE])
        write_together(contents)
    for path in replaced:
        if path not in contents:
            path.unlink(missing_ok=True)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
