"""Works out which source each path in a coverage file means, wherever that file was made."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Parts = tuple[str, ...]

_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")
_GO_MODULE = re.compile(r'^[ \t]*module\s+"?([^\s"]+)', re.MULTILINE)


class AmbiguousPathError(Exception):
    """The ends of the paths fit in more than one way."""


class _Match(NamedTuple):
    file: str
    shared: int
    """How many names the two paths share at their ends."""
    origin: Parts
    """What the recorded path has before those."""
    installed: bool = False


def match_paths(
    recorded: Mapping[str, Sequence[str]], root: Path, sources: Sequence[str]
) -> dict[str, list[str]]:
    """The recorded paths that mean each source. Each comes with the folders it may start at."""
    finder = _Finder(root, sources)
    best = {path: finder.best(path, folders) for path, folders in recorded.items()}
    origins = {m.origin for matches in best.values() for m in matches if not m.installed}
    claims: dict[str, dict[str, _Match]] = defaultdict(dict)
    for path, matches in best.items():
        # Where /ci is known to be the project, /ci/gone/utils.py is not its utils.py.
        fitting = {m.file: m for m in matches if m.installed or not _is_below(m.origin, origins)}
        wanted = finder.sources & fitting.keys()
        if wanted and len(fitting) > 1:
            raise AmbiguousPathError(f"{path} could be {' or '.join(sorted(fitting))}")
        for file in wanted:
            claims[file][path] = fitting[file]
    for file, paths in claims.items():
        if len({match.origin for match in paths.values() if not match.installed}) > 1:
            raise AmbiguousPathError(f"{file} could be {' or '.join(sorted(paths))}")
    return {file: list(paths) for file, paths in claims.items()}


def _is_below(origin: Parts, origins: set[Parts]) -> bool:
    is_relative = bool(origin) and not _ABSOLUTE.match("/".join(origin) + "/")
    return any(origin[:length] in origins for length in range(not is_relative, len(origin)))


class _Finder:
    def __init__(self, root: Path, sources: Sequence[str]) -> None:
        self.sources = set(sources)
        self._root = root
        self._prefix = root.absolute().as_posix().rstrip("/") + "/"
        self._modules = _go_modules(root, sources)
        self._by_name: dict[str, list[Parts]] = defaultdict(list)
        for source in self.sources:
            self._by_name[posixpath.basename(source)].append(tuple(source.split("/")))

    def best(self, path: str, folders: Sequence[str]) -> list[_Match]:
        """The files that share the longest end with the path."""
        spellings = [f"{folder}/{path}" for folder in folders if not _ABSOLUTE.match(path)]
        matches = [m for each in spellings or [path] for m in self._matches(self._parts(each))]
        longest = max((match.shared for match in matches), default=0)
        return [match for match in matches if match.shared == longest]

    def _parts(self, path: str) -> Parts:
        path = posixpath.normpath(path.replace("\\", "/")).removeprefix(self._prefix)
        for module, folder in self._modules:
            if path.startswith(module + "/") and path.endswith(".go"):
                path = posixpath.join(folder, path[len(module) + 1 :])
                break
        return tuple(path.split("/"))

    def _matches(self, parts: Parts) -> Iterator[_Match]:
        installs = [at + 1 for at, name in enumerate(parts[:-1]) if name in _INSTALL_FOLDERS]
        start = max(installs, default=0)
        if not installs:
            # Any file counts here, so that tests/utils.py is not taken for the source utils.py.
            for cut in range(len(parts)):
                file = "/".join(parts[cut:])
                if parts[cut] not in ("", "..") and self._exists(file):
                    yield _Match(file, len(parts) - cut, parts[:cut])
                    return
        end = parts[start:]
        for source in self._by_name.get(parts[-1], ()):
            if source[-len(end) :] == end and not (installs and self._in_package(source, end)):
                yield _Match("/".join(source), len(end), parts[:start], bool(installs))

    def _exists(self, file: str) -> bool:
        return file in self.sources or posixpath.isfile(self._root / file)

    def _in_package(self, source: Parts, end: Parts) -> bool:
        """An installed six.py is not the project's shop/six.py."""
        return self._exists("/".join((*source[: -len(end)], "__init__.py")))


def _go_modules(root: Path, sources: Sequence[str]) -> list[tuple[str, str]]:
    """The import path and folder of each module that holds a source, longest path first."""
    folders = {up for file in sources if file.endswith(".go") for up in Path(file).parents}
    modules = []
    for folder in folders:
        manifest = root / folder / "go.mod"
        text = manifest.read_text("utf-8-sig", "replace") if manifest.is_file() else ""
        if declared := _GO_MODULE.search(text):
            modules.append((declared[1], "/".join(folder.parts)))
    return sorted(modules, reverse=True)
