"""Notices what the tests depend on besides code, as the needs that engine/inputs.py lists."""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .files import Files

_UNSEEN = ("*", "$*")
_STARTS_PROCESS = ("system", "posix_spawn", "posix_spawnp")
_READS = frozenset({"open", "os.listdir", "os.scandir"})
# What these read, on a test's behalf, decides nothing.
_INCIDENTAL = ("<frozen importlib", "/_pytest/", "/warnings.py", "/traceback.py", "/worker/")


class Inputs:
    def __init__(self, files: Files) -> None:
        self.names: set[str] = set()
        self._is_following_files = False
        self._files = files
        kind: Any = type(os.environ)
        read, iterate, note = kind.__getitem__, kind.__iter__, self.names.add

        def noting_read(environment: Any, name: Any) -> Any:
            note(f"${name}" if isinstance(name, str) else "$*")
            return read(environment, name)

        def noting_iterate(environment: Any) -> Any:
            note("$*")
            return iterate(environment)

        kind.__getitem__, kind.__iter__ = noting_read, noting_iterate

    def note_process(self, *_: object) -> None:
        self.names.update(_UNSEEN)

    def follow_lookups(self) -> None:
        """The supervisor sees which files are opened, but not which are only looked for."""
        self._is_following_files = True
        for name in ("stat", "access"):
            _Noting(name, self.note_path).install()
        for name in _STARTS_PROCESS:
            _Noting(name, self.note_process).install()

    def follow_tests(self) -> None:
        """An audit hook slows everything and cannot be removed, so only a clean run has one."""

        # The tracer sets it off at every call, and Python calls a method here three times slower.
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _READS and (event != "open" or arguments[2] & os.O_ACCMODE != os.O_WRONLY):
                self.note_path("." if arguments[0] is None else arguments[0])

        sys.addaudithook(audit)

    def note_path(self, path: object) -> None:
        if not self._is_following_files or not isinstance(path, str | os.PathLike):
            return
        # Finding the caller looks at files too.
        self._is_following_files = False
        try:
            if self._is_asked_by_project(sys._getframe(2)):
                self.names.add(_join(_getcwd(), _fsdecode(path)))
        except Exception:
            # A test may have removed the working folder, or mocked what we use.
            pass
        finally:
            self._is_following_files = True

    def _is_asked_by_project(self, frame: FrameType | None) -> bool:
        while frame:
            filename = frame.f_code.co_filename
            if filename.startswith(self._files.root):
                return True
            if any(part in filename for part in _INCIDENTAL):
                return False
            frame = frame.f_back
        return False


_join, _getcwd, _fsdecode = os.path.join, os.getcwd, os.fsdecode


class _Noting:
    """Stands for a function of `os`. A function would become a method in a class that held it."""

    def __init__(self, name: str, note: Callable[[Any], None]) -> None:
        self._note = note
        self.__wrapped__ = getattr(os, name)
        self.__name__ = name

    def install(self) -> None:
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if self.__wrapped__ in able:
                able.add(self)
        setattr(os, self.__name__, self)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments and options.get("dir_fd") is None:
            self._note(arguments[0])
        return self.__wrapped__(*arguments, **options)

    def __reduce__(self) -> Any:
        return getattr, (__import__("posix"), self.__name__)
