"""Keeps what was learned from the text of files in `.gaze/facts`, a file for each topic.

Facts hold the code of probes and mutants, which will be run. So each is sealed with a stamp that
only this checkout has, and one that is damaged or came from elsewhere is simply learned again.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from gaze.model.errors import GazeError
from gaze.model.project import Project
from gaze.project.digests import digest
from gaze.project.limits import REPORT_BYTES, read_limited
from gaze.project.state import state_folder, write_atomically

T = TypeVar("T")
_WHOLE = "."
_Sealed = dict[str, tuple[bytes, bytes]]
"""The seal and the data of each file's facts."""


class Facts:
    def __init__(self, project: Project, language: str, is_wanted: bool) -> None:
        self._project, self._language = project, language
        self._is_kept = (
            is_wanted and project.settings.run.cache and os.access(project.root, os.W_OK)
        )

    def by_file(
        self,
        topic: str,
        kind: type[T],
        files: Sequence[str],
        basis: Callable[[str], object],
        learn: Callable[[Sequence[str]], Sequence[T]],
    ) -> list[T]:
        """`basis` gives all that a file's facts rest on, as a value with a steady `repr`.

        `learn` is asked once, for the files whose basis is not as it was.
        """
        if not (self._is_kept and files):
            return list(learn(files)) if files else []
        path = self._project.root / f".gaze/facts/{self._language}-{topic}"
        sealed, bases = _read(path), {file: digest(self._stamp, basis(file)) for file in files}
        known: dict[str, T] = {}
        for file in sealed.keys() & bases.keys():
            seal, data = sealed[file]
            if seal == _seal(file, bases[file], data):
                with suppress(ValueError):
                    known[file] = msgspec.msgpack.decode(data, type=kind)
        if new := [file for file in files if file not in known]:
            known.update(zip(new, learn(new), strict=True))
            with suppress(GazeError, UnicodeError):
                for file in new:
                    data = msgspec.msgpack.encode(known[file])
                    sealed[file] = _seal(file, bases[file], data), data
                self._write(path, sealed)
        return [known[file] for file in files]

    def one(
        self,
        topic: str,
        kind: type[T],
        basis: Callable[[], object],
        learn: Callable[[], T],
        file: str = _WHOLE,
    ) -> T:
        """Of one file, or of the whole project."""
        return self.by_file(topic, kind, [file], lambda _: basis(), lambda _: [learn()])[0]

    def _write(self, path: Path, sealed: Mapping[str, object]) -> None:
        present = sealed.keys() & {_WHOLE, *self._project.files}
        write_atomically(path, msgspec.msgpack.encode({file: sealed[file] for file in present}))

    @cached_property
    def _stamp(self) -> str:
        return digest(_identity(state_folder(self._project.root) / ".gitignore"), _installation())


@cache
def _installation() -> str:
    """Of Gaze's own code, its interpreter, and the folder of its libraries."""
    paths = [str(Path(msgspec.__file__).parents[1])]
    for folder, inner, names in os.walk(Path(__file__).parents[1]):
        inner[:] = set(inner) - {"__pycache__"}
        paths += (f"{folder}/{name}" for name in names if name.endswith((".py", ".txt")))
    return digest(sys.version, list(map(_identity, sorted(paths))))


def _identity(path: Path | str) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116 (pathlib is slow over a whole package)
    return status.st_ino, status.st_ctime_ns


def _read(path: Path) -> _Sealed:
    try:
        return msgspec.msgpack.decode(read_limited(path, REPORT_BYTES), type=_Sealed)
    except (OSError, ValueError):
        return {}


def _seal(file: str, basis: str, data: bytes) -> bytes:
    return hashlib.sha256(ascii((file, basis)).encode() + data).digest()
