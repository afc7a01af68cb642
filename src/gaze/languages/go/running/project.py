"""Finds what there is to build and to test, from memory as far as that holds."""

from functools import cache

from gaze.engine.inputs import UNSEEN, Inputs, Syntax
from gaze.engine.pool import WorkerPool
from gaze.languages.go.blocks import CodeFile
from gaze.languages.go.layout import Layout
from gaze.languages.go.running import memory, units
from gaze.languages.go.running.builds import Builds
from gaze.languages.go.running.failures import not_building
from gaze.languages.go.running.launcher import Launcher
from gaze.languages.go.running.listing import Lister
from gaze.languages.go.running.needs import Dependencies
from gaze.languages.go.running.toolchain import BuildError, Toolchain
from gaze.languages.go.source import Source, SourceCache, parse
from gaze.model.outcome import Need
from gaze.project.digests import digest


class GoProject:
    def __init__(self, pool: WorkerPool, layout: Layout, sources: SourceCache) -> None:
        self._pool = pool
        self._sources = sources
        self.packages = {package.folder: package for package in layout.packages}
        self.toolchain = toolchain = Toolchain(pool, layout)
        self.settings = digest(
            pool.circumstances(), toolchain.decisive_settings(), toolchain.modules.state()
        )
        self.code = cache(self._read)
        self.builds = Builds(pool, toolchain.folder, self.code, toolchain.modules.files)
        self.launcher = cache(lambda worker: Launcher(toolchain, self.builds, pool.worker(worker)))
        files = [file for each in layout.packages for file in (*each.sources, *each.tests)]
        syntax = Syntax(
            files, units.COMMENTS, lambda file: units.bodies(self.code(file)), toolchain.own_folders
        )
        stored = memory.stored(pool)
        self.inputs = Inputs(pool, syntax, stored.outlines)
        self.memory = memory.still_valid(stored, self.settings, layout, self.inputs)
        self._list(layout)
        self.listing = self.memory.listing
        built = (file for target in self.listing.targets() for file in target.code)
        self.builds.files = dict.fromkeys(filter(self._can_instrument, built))
        self.builds.is_seeded = self.memory.is_seeded
        unheard = () if toolchain.reports_lookups else (*UNSEEN, ".", *pool.contents.entries)
        self.dependencies = Dependencies(
            self.inputs, self.listing, self.builds, frozenset[Need](unheard)
        )
        if pool.store.is_kept:
            self.dependencies.note_opened(self.memory.shared)

    def _read(self, file: str) -> CodeFile:
        return CodeFile(self._sources.get(file) or Source(file, b"", parse(b"")))

    def _can_instrument(self, file: str) -> bool:
        return self.builds.can_write(file) and bool(self.code(file).package_clause)

    def _list(self, layout: Layout) -> None:
        pool, remembered = self._pool, self.memory

        def state() -> str:
            return memory.listing_state(pool, remembered.listing, layout, self.inputs)

        if not remembered.listing_state or remembered.listing_state != state():
            workspace = pool.worker(0).workspace
            workspace.restore(self.builds.plain.snapshot)
            lister = Lister(layout, self.inputs, workspace.root)
            try:
                remembered.listing = lister.listing(self.launcher(0).builder)
            except BuildError as error:
                raise not_building(error) from error
            remembered.listing_state = state() if pool.store.is_kept else ""

    def remember(self) -> None:
        if self._pool.store.is_kept:
            memory.keep(self._pool, self.memory, self.settings, self.inputs)
