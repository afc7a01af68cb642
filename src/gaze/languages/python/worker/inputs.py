"""Notices what the tests depend on besides code, as the needs that engine/inputs.py lists."""

import os
import sys
from types import FrameType
from typing import Any

from .files import Files

_UNSEEN = ("*", "$*")
_STARTS_PROCESS = frozenset(
    {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty"}
)
_READS = frozenset({"open", "os.listdir", "os.scandir"})
# What these read, on a test's behalf, decides nothing.
_INCIDENTAL = ("<frozen importlib", "/_pytest/", "/warnings.py", "/traceback.py", "/worker/")


class Inputs:
    def __init__(self, files: Files) -> None:
        self.names: set[str] = set()
        self.is_following_files = False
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

    def note_process(self) -> None:
        self.names.update(_UNSEEN)

    def follow_lookups(self) -> None:
        """The supervisor sees which files are opened, but not which are only looked for."""
        self.is_following_files = True
        noting = _NotingStat(self)
        for abilities in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            abilities.add(noting)
        os.stat = noting

    def follow_tests(self) -> None:
        """An audit hook slows everything and cannot be removed, so only a clean run has one."""
        self.is_following_files = True
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _READS:
            self.note_path("." if arguments[0] is None else arguments[0])
        elif event in _STARTS_PROCESS:
            self.note_process()

    def note_path(self, path: object) -> None:
        if not self.is_following_files or not isinstance(path, str | os.PathLike):
            return
        # Finding the caller looks at files too.
        self.is_following_files = False
        try:
            if self._is_asked_by_project(sys._getframe(2)):
                self.names.add(_join(_getcwd(), _fsdecode(path)))
        except Exception:
            # A test may have removed the working folder, or mocked what we use.
            pass
        finally:
            self.is_following_files = True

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


class _NotingStat:
    """Not a function, which would become a method in a class that holds `os.stat`."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.__wrapped__ = os.stat
        self.__name__ = "stat"

    def __call__(self, path: Any, **options: Any) -> os.stat_result:
        if options.get("dir_fd") is None:
            self._inputs.note_path(path)
        return self.__wrapped__(path, **options)

    def __reduce__(self) -> Any:
        return getattr, (__import__("posix"), "stat")
