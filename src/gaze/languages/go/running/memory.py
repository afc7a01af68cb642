"""Stores the clean run. With nothing changed nothing is built, and otherwise few tests run."""

import posixpath

from msgspec import Struct, field

from gaze.engine.inputs import ALL_VARIABLES, Inputs
from gaze.engine.outline import Outline
from gaze.engine.pool import WorkerPool
from gaze.languages.go.layout import Layout, folder_of
from gaze.languages.go.running.listing import Listing
from gaze.languages.go.running.needs import VARIABLES
from gaze.languages.go.running.packages import PackageRun
from gaze.languages.go.running.units import heading_mark
from gaze.model.outcome import Need
from gaze.project.digests import digest

_LANGUAGE = "go"
_MODULE_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum", "vendor/modules.txt")


class Memory(Struct):
    outlines: dict[str, Outline] = field(default_factory=dict)
    shared: set[Need] = field(default_factory=set)
    """The modules' files, and those that any process opened. The rest holds only with these."""
    shared_state: str = ""
    listing: Listing = field(default_factory=Listing)
    listing_state: str = ""
    runs: dict[str, PackageRun] = field(default_factory=dict)
    compiled: dict[str, str] = field(default_factory=dict)
    """The build state of each package that no test links."""
    is_seeded: bool = True


def stored(pool: WorkerPool) -> Memory:
    found = pool.store.clean_run(_LANGUAGE, Memory) if pool.is_watched else None
    return found or Memory()


def still_valid(memory: Memory, settings: str, layout: Layout, inputs: Inputs) -> Memory:
    modules = {".", *(package.module for package in layout.packages)}
    files = {posixpath.normpath(f"{module}/{name}") for module in modules for name in _MODULE_FILES}
    always = VARIABLES | files
    is_valid = memory.shared_state == digest(settings, inputs.digest(memory.shared | always))
    memory = memory if is_valid else Memory()
    memory.shared |= always
    return memory


def listing_state(pool: WorkerPool, listing: Listing, layout: Layout, inputs: Inputs) -> str:
    """Of whatever can change the answer of `go list`."""
    folders = {package.folder for package in layout.packages}
    files = [f for f in pool.contents.entries if f.endswith(".go") and folder_of(f) in folders]
    others = {need for target in listing.targets() for need in target.needs} - {ALL_VARIABLES}
    needs = {*files, *map(heading_mark, files), *others}
    return digest(inputs.layout_digest(), sorted(folders), inputs.digest(needs))


def keep(pool: WorkerPool, memory: Memory, settings: str, inputs: Inputs) -> None:
    memory.outlines = inputs.outlines
    memory.shared_state = digest(settings, inputs.digest(memory.shared))
    pool.store.keep_clean_run(_LANGUAGE, memory)
