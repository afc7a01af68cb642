"""A project as it travels to a worker: what a scratch copy holds, and the settings of the run."""

import contextlib
import os
import stat
from pathlib import Path

from msgspec import Struct, structs

from gaze.engine.pool import WorkerPool
from gaze.engine.tree import Entry, require_unchanged
from gaze.languages.python.interpreter import find_interpreter
from gaze.model.errors import GazeError
from gaze.model.project import Project
from gaze.model.settings import Settings

_LARGEST_BYTES = 1 << 30


class PackedProject(Struct):
    checkout: str
    place: str
    """The project's folder among `entries`."""
    entries: dict[str, Entry]
    contents: dict[str, bytes]
    settings: Settings
    files: tuple[str, ...]
    targets: tuple[str, ...]


def wrap(pool: WorkerPool) -> PackedProject:
    project, entries = pool.project, pool.copy.entries
    size = sum(entry.size for entry in entries.values())
    if size > _LARGEST_BYTES:
        raise GazeError(
            f"the project holds {size >> 20} MB, and at most {_LARGEST_BYTES >> 20} MB are sent to "
            "a cluster; name what no test needs in the setting paths.not_copied"
        )
    contents = {
        path: _read(pool.copy.content(path), entry)
        for path, entry in entries.items()
        if stat.S_ISREG(entry.mode)
    }
    files = tuple(file for file in project.files if file in pool.contents.entries)
    return PackedProject(
        str(project.root), pool.place, entries, contents, _settings(project), files, project.targets
    )


def _read(path: str, entry: Entry) -> bytes:
    content = Path(path).read_bytes()
    require_unchanged(path, entry)
    return content


def _settings(project: Project) -> Settings:
    """Only those that bear on running tests, and with nothing relative to this process."""
    run, paths = project.settings.run, project.settings.paths
    # A project in another language needs no interpreter.
    with contextlib.suppress(GazeError):
        run = structs.replace(run, python=str(find_interpreter(project)))
    sources = (os.path.relpath((project.root / s).resolve(), project.root) for s in paths.sources)
    return Settings(paths=structs.replace(paths, sources=tuple(sources)), run=run)


def unwrap(packed: PackedProject, folder: Path, jobs: int) -> Project:
    """Make the project in `folder`, which must not exist."""
    folder.mkdir()
    # Nothing is made but in a folder that was made here, so no link is ever followed.
    folders = {""}
    for path, entry in packed.entries.items():
        parent, _, name = path.rpartition("/")
        if parent not in folders or name in ("", ".", "..") or path.startswith("/"):
            raise GazeError(f"the project that was sent has a path outside its folder: {path}")
        _make(folder / path, entry, packed.contents.get(path, b""))
        if stat.S_ISDIR(entry.mode) and not entry.link:
            folders.add(path)
    if packed.place not in folders:
        raise GazeError(f"the project that was sent has its root outside it: {packed.place}")
    run = packed.settings.run
    run = structs.replace(run, jobs=jobs, python=_interpreter(run.python), scheduler=None)
    settings = structs.replace(packed.settings, run=run)
    return Project(folder / packed.place, settings, packed.files, packed.targets)


def _make(path: Path, entry: Entry, content: bytes) -> None:
    if entry.link:
        path.symlink_to(entry.link)
        return
    if stat.S_ISDIR(entry.mode):
        path.mkdir()
    else:
        with path.open("xb") as file:
            file.write(content)
        os.utime(path, ns=(entry.modified, entry.modified))
    path.chmod(stat.S_IMODE(entry.mode))


def _interpreter(clients: str | None) -> str | None:
    """With None, the worker looks for one as any run does."""
    has_clients = clients and os.access(clients, os.X_OK)
    return os.environ.get("GAZE_RUN_PYTHON") or (clients if has_clients else None)
