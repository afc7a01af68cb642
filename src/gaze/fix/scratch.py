"""Places in which tests run with some files changed. The user's own are never written."""

import itertools
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from msgspec import structs

from gaze.engine import origin, tree
from gaze.engine.pool import Worker, WorkerPool
from gaze.engine.scratch import scratch_folder
from gaze.engine.tree import Entry, Snapshot
from gaze.model.project import Project

# Above those of the pool's own workers.
_worker_numbers = itertools.count(10_000)


def worker_with(pool: WorkerPool, files: Mapping[str, bytes]) -> Worker:
    """A new worker, in whose copy of the project these files have other content."""
    number, copy = next(_worker_numbers), pool.copy
    entries, kept = dict(copy.entries), {}
    for position, (file, content) in enumerate(files.items()):
        path, name = pool.folder / f"changed-{number}-{position}", f"{pool.place}/{file}"
        path.write_bytes(content)
        mode = entries[name].mode if name in entries else path.stat().st_mode
        entries[name], kept[name] = Entry(mode, len(content), path.stat().st_mtime_ns), str(path)
    return pool.worker(number, Snapshot(entries, lambda name: kept.get(name) or copy.content(name)))


@contextmanager
def copy_of(project: Project) -> Iterator[Project]:
    """The project in a scratch folder, with its cache."""
    with scratch_folder() as scratch:
        contents = origin.describe(project.root, scratch, False, project.settings.paths.not_copied)
        place, snapshot = origin.with_surroundings(project.root, contents)
        (scratch / "fixed").mkdir()
        tree.restore(str(scratch / "fixed"), snapshot)
        root = scratch / "fixed" / place
        if project.settings.run.cache:
            with suppress(OSError):
                shutil.copytree(project.root / ".gaze/cache", root / ".gaze/cache")
        files = tuple(file for file in project.files if (root / file).is_file())
        yield structs.replace(project, root=root, files=files, checkout=project.root)
