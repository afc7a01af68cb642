"""Pushes and pulls what is in `.gaze`: the results and the cache, and never the baseline."""

import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from gaze.engine.store import FILE, Store
from gaze.extras.registry.address import Address, Kind
from gaze.extras.registry.archive import BadArchiveError
from gaze.extras.registry.transfer import downloaded, upload
from gaze.model.errors import GazeError
from gaze.project.results import StoredResult, read_result
from gaze.project.state import state_folder, write_together

KIND = Kind("application/vnd.gaze.state.v1+gzip", "gaze-state.tgz", "gaze push", "GAZE_REGISTRY_")

_RESULT = r"results/(check|mutate)(-shard-\d{1,9}-of-\d{1,9})?(-narrowed)?(-static)?\.json"
EVIDENCE = f"cache/{FILE}"
# An artifact may hold the cache of another version, which is passed over.
_CACHE = r"cache/[\w.-]{1,64}"
_SHARED = f"{_RESULT}|{_CACHE}"


def push_state(root: Path, address: Address) -> list[str]:
    """Returns the names of the files, from `.gaze`."""
    folder = root / ".gaze"
    # Oldest first: the order tells a pull which result is the latest.
    paths = sorted(folder.glob("*/*"), key=lambda path: (path.lstat().st_mtime_ns, path))
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    files = {
        name: path
        for name, path in named.items()
        if (re.fullmatch(_RESULT, name) or name == EVIDENCE)
        and path.is_file()
        and not path.is_symlink()
    }
    if not files:
        raise GazeError(f"{folder} holds no results and no cache. Run gaze check or gaze mutate.")
    for name in filter(is_result, files):
        read_result(files[name])  # A pull would refuse the whole artifact for one bad file.
    upload(address, KIND, files)
    return list(files)


def pull_state(root: Path, address: Address) -> list[str]:
    """Returns the names of the files, from `.gaze`. Those that the artifact lacks are kept."""
    with downloaded(address, KIND, _SHARED) as files:
        if not files:
            raise BadArchiveError("it holds no results and no cache")
        results = list(filter(is_result, files))
        for name in results:
            pulled_result(name, files[name])
        folder = state_folder(root)
        contents = arrivals(folder, {name: files[name] for name in results})
        if EVIDENCE in files:
            take_in_evidence(root, files[EVIDENCE])
        write_together(contents)
    now = time.time_ns()
    for age, name in enumerate(reversed(results)):
        os.utime(folder / name, ns=(now, now - age * 1000))
    return [name for name in files if is_result(name) or name == EVIDENCE]


def is_result(name: str) -> bool:
    return name.startswith("results/")


def pulled_result(name: str, path: Path) -> StoredResult:
    try:
        return read_result(path)
    except GazeError as error:
        raise BadArchiveError(f"its {name} is damaged, or is from a newer Gaze") from error


def arrivals(folder: Path, files: Mapping[str, Path]) -> dict[Path, Callable[[], bytes]]:
    """What to write in `folder`."""
    return {_inside(folder, name): pulled.read_bytes for name, pulled in files.items()}


def take_in_evidence(root: Path, pulled: Path) -> None:
    """It joins what is there, so that shards can be gathered."""
    path = _inside(state_folder(root), EVIDENCE)
    if path.is_symlink():
        path.unlink()
    with closing(Store(path.parent)) as store:
        store.take_in(pulled)


def _inside(folder: Path, name: str) -> Path:
    target = folder / name
    if target.parent != folder and target.parent.is_symlink():
        raise GazeError(
            f"{target.parent} is a link, and a pull writes only inside {folder}. "
            "Remove the link. Nothing here was changed."
        )
    return target
