"""Reads and parses each source file once, and remembers what went wrong."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Generic, TypeVar

from gaze.model.errors import Diagnostic
from gaze.project.digests import content_digest
from gaze.project.limits import SOURCE_BYTES, read_limited

_Parsed = TypeVar("_Parsed")


class ParsedFiles(ABC, Generic[_Parsed]):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.diagnostics: list[Diagnostic] = []
        self._parsed: dict[str, _Parsed | None] = {}
        self._contents: dict[str, bytes | OSError] = {}
        self._lock = threading.RLock()

    def get(self, file: str) -> _Parsed | None:
        """The parsed file, or None and an entry in `diagnostics`."""
        with self._lock:
            return self._parsed[file] if file in self._parsed else self._read(file)

    def content(self, file: str) -> bytes:
        """What `get` parses, or the reason why it cannot."""
        raw = self._raw(file)
        return raw if isinstance(raw, bytes) else f"\0{raw.strerror}".encode()

    def digest(self, file: str) -> str:
        return content_digest(self.content(file))

    def sizes(self, files: Iterable[str]) -> dict[str, int]:
        return {file: len(self.content(file)) for file in files}

    def _raw(self, file: str) -> bytes | OSError:
        if file not in self._contents:
            try:
                self._contents.setdefault(file, read_limited(self.root / file, SOURCE_BYTES))
            except OSError as error:
                self._contents.setdefault(file, error)
        return self._contents[file]

    def _read(self, file: str) -> _Parsed | None:
        raw = self._raw(file)
        if isinstance(raw, OSError):
            self._refuse("unreadable-source", file, None, f"{raw.strerror}. Mend that")
            self._parsed[file] = None
        else:
            self._parsed[file] = self._parse(file, raw)
        return self._parsed[file]

    def diagnostics_of(self, files: Iterable[str]) -> list[Diagnostic]:
        wanted = frozenset(files)
        return [each for each in self.diagnostics if each.file in wanted]

    @abstractmethod
    def _parse(self, file: str, raw: bytes) -> _Parsed | None: ...

    def _refuse(self, code: str, file: str, line: int | None, problem: str) -> None:
        message = f"Could not analyse this file: {problem}, or leave it out with paths.exclude."
        self.diagnostics.append(Diagnostic(code, message, file, line, unmeasured=True))
