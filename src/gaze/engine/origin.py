"""What a scratch copy of a project holds."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from gaze.engine.tree import Entry, Snapshot, walk
from gaze.project.limits import PATH_LENGTH

_LEFT_OUT = frozenset({"__pycache__", ".gaze", ".pytest_cache", ".mypy_cache", ".ruff_cache"})
_LINKED = frozenset({".git", ".hg", ".svn", "node_modules", ".tox", ".nox"})
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_LARGEST_COPIED_BYTES = 64 << 20
_MOST_NEIGHBOURS = 500


def describe(
    root: Path, scratch: Path | None, confined: bool, not_copied: Sequence[str] = ()
) -> Snapshot:
    """Everything under `root`, ignored files too, since tests may need any of it.

    Bulky things that tests only read become links. A link lets a test write to the original, so
    large files are linked only under confinement.
    """
    entries: dict[str, Entry] = {}
    own_output = _own_output()

    def is_copied_folder(path: str) -> bool:
        return path in entries and not entries[path].link

    for path, entry in walk(str(root), is_copied_folder):
        name, original = os.path.basename(path), f"{root}/{path}"
        if name in _LEFT_OUT or original == str(scratch):
            continue
        if any(re.search(pattern, path) for pattern in not_copied):
            continue
        if entry.link:
            entries[path] = Entry.linking_to(_retarget(root, original, entry.link))
        elif stat.S_ISDIR(entry.mode):
            is_bulky = name in _LINKED or any(
                os.path.exists(f"{original}/{marker}") for marker in _ENVIRONMENT_MARKERS
            )
            entries[path] = Entry.linking_to(original) if is_bulky else entry
        elif stat.S_ISREG(entry.mode) and os.access(original, os.R_OK):
            if (entry.size, entry.modified) in own_output and _is_own_output(original):
                continue
            is_bulky = confined and entry.size > _LARGEST_COPIED_BYTES
            entries[path] = Entry.linking_to(original) if is_bulky else entry
    return Snapshot(entries, lambda path: f"{root}/{path}")


def _own_output() -> set[tuple[int, int]]:
    return {(status.st_size, status.st_mtime_ns) for status in map(os.fstat, (1, 2))}


def _is_own_output(path: str) -> bool:
    """`gaze check > report.txt` makes a file that changes as we run, and that no test needs."""
    return any(os.path.samestat(os.stat(path), os.fstat(stream)) for stream in (1, 2))


def _retarget(root: Path, link: str, target: str) -> str:
    """A link within the project stays within the copy; any other keeps its real target."""
    folder = os.path.dirname(link)
    absolute = os.path.normpath(os.path.join(folder, target))
    if not Path(absolute).is_relative_to(root):
        return absolute
    return os.path.relpath(absolute, folder) if os.path.isabs(target) else target


def with_surroundings(root: Path, project: Snapshot) -> tuple[str, Snapshot]:
    """The project among links to its neighbours, so that `../data` still leads somewhere.

    Returns the project's place in the new snapshot. It reaches up to the repository's top folder,
    or for a submodule to that of the outer one, and at least to the project's parent.
    """
    repository = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    git_folders = list(_git_folders(root, repository, project))
    top = Path(os.path.commonpath([root.parent, repository, *git_folders]))
    place = "/".join(root.relative_to(top).parts) or "project"
    entries: dict[str, Entry] = {}
    _open_way(entries, top, place, _MOST_NEIGHBOURS)
    entries.update((f"{place}/{path}", entry) for path, entry in project.entries.items())
    heads = {}
    # A submodule's own folder names its working tree by a relative path, which through a link
    # would lead to the user's files.
    for folder in git_folders:
        for path in _open_way(entries, top, f"{folder.relative_to(top).as_posix()}/HEAD"):
            # git takes a link in this place for the name of a branch.
            if (head := top / path / "HEAD").is_file():
                status = head.stat()
                entries[f"{path}/HEAD"] = Entry(status.st_mode, status.st_size, status.st_mtime_ns)
                heads[f"{path}/HEAD"] = str(head)
    return place, Snapshot(
        entries, lambda path: heads.get(path) or project.content(path[len(place) + 1 :])
    )


def _open_way(entries: dict[str, Entry], top: Path, path: str, most: float = inf) -> list[str]:
    """Make real folders down to `path`, with links to all else in them. Returns those above it."""
    above = [""]
    for name in path.split("/"):
        prefix = above[-1] and f"{above[-1]}/"
        if prefix + name not in entries:
            folder = top / prefix
            neighbours = os.listdir(folder) if os.access(folder, os.R_OK) else []
            for neighbour in neighbours if len(neighbours) <= most else ():
                entries.setdefault(prefix + neighbour, Entry.linking_to(str(folder / neighbour)))
        if prefix + name not in entries or entries[prefix + name].link:
            entries[prefix + name] = Entry(stat.S_IFDIR | stat.S_IRWXU)
        above.append(prefix + name)
    return above[1:-1]


def _git_folders(root: Path, repository: Path, project: Snapshot) -> Iterator[Path]:
    """Those that a `.git` file, above the project or in it, names by a relative path."""
    inner = (root / path for path in project.entries if path.endswith("/.git"))
    for file in (repository / ".git", *inner):
        with suppress(OSError), file.open("rb") as opened:
            target = os.fsdecode(opened.readline(PATH_LENGTH)).removeprefix("gitdir:").strip()
            folder = Path(os.path.normpath(file.parent / target))
            if not os.path.isabs(target) and (folder / "HEAD").is_file():
                yield folder
