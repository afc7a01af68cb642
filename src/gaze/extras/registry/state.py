"""Pushes and pulls what is in `.gaze`: the results and the cache, and never the baseline."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from gaze.extras.registry.address import Address, Kind
from gaze.extras.registry.archive import BadArchiveError
from gaze.extras.registry.transfer import downloaded, upload
from gaze.model.errors import GazeError
from gaze.project import limits
from gaze.project.results import StoredResult, read_result
from gaze.project.state import state_folder, write_together

KIND = Kind("application/vnd.gaze.state.v1+gzip", "gaze-state.tgz", "gaze push", "GAZE_REGISTRY_")

_RESULT = r"results/(check|mutate)(-shard-\d{1,9}-of-\d{1,9})?(-narrowed)?(-static)?\.json"
_CACHE = r"cache/[a-z]{1,20}-(verdicts\.jsonl|clean-run\.msgpack)"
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
        if re.fullmatch(_SHARED, name) and path.is_file() and not path.is_symlink()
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
        write_together(arrivals(folder, files))
    now = time.time_ns()
    for age, name in enumerate(reversed(results)):
        os.utime(folder / name, ns=(now, now - age * 1000))
    return list(files)


def is_result(name: str) -> bool:
    return name.startswith("results/")


def pulled_result(name: str, path: Path) -> StoredResult:
    try:
        return read_result(path)
    except GazeError as error:
        raise BadArchiveError(f"its {name} is damaged, or is from a newer Gaze") from error


def arrivals(folder: Path, files: Mapping[str, Path]) -> dict[Path, Callable[[], bytes]]:
    """What to write in `folder`. Verdicts join those that are there, so shards can be gathered."""
    contents: dict[Path, Callable[[], bytes]] = {}
    for name, pulled in files.items():
        target = folder / name
        if target.parent != folder and target.parent.is_symlink():
            raise GazeError(
                f"{target.parent} is a link, and a pull writes only inside {folder}. "
                "Remove the link. Nothing here was changed."
            )
        is_joined = name.endswith(".jsonl") and target.is_file() and not target.is_symlink()
        contents[target] = partial(_joined, pulled, target) if is_joined else pulled.read_bytes
    return contents


def _joined(pulled: Path, local: Path) -> bytes:
    if pulled.stat().st_size + local.stat().st_size >= limits.REPORT_BYTES:
        return pulled.read_bytes()
    return b"\n".join(dict.fromkeys([*_lines(pulled), *_lines(local)]))


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from filter(None, map(bytes.strip, file))
