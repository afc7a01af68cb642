"""What each package and each test binary is built from, as `go list` says."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, field

from gaze.engine.inputs import ALL_VARIABLES, Inputs
from gaze.languages.go.layout import Layout
from gaze.languages.go.running.toolchain import Builder
from gaze.model.outcome import Need

_READS_ENVIRONMENT = re.compile(rb"\bos\.Environ\b")


class _Module(Struct, rename="pascal"):
    go_mod: str = ""


class _Listed(Struct, rename="pascal"):
    import_path: str
    name: str = ""
    dir: str = ""
    standard: bool = False
    module: _Module = field(default_factory=_Module)
    deps: list[str] = []
    imports: list[str] = []
    go_files: list[str] = []
    cgo_files: list[str] = []
    c_files: list[str] = []
    cxx_files: list[str] = field(default_factory=list, name="CXXFiles")
    h_files: list[str] = []
    s_files: list[str] = []
    syso_files: list[str] = []
    embed_files: list[str] = []
    test_go_files: list[str] = []
    x_test_go_files: list[str] = []
    test_embed_files: list[str] = []
    x_test_embed_files: list[str] = []

    @property
    def files(self) -> list[str]:
        others = (self.c_files, self.cxx_files, self.h_files, self.s_files, self.syso_files)
        return [*self.go_files, *self.cgo_files, *self.embed_files, *(f for o in others for f in o)]

    @property
    def test_files(self) -> list[str]:
        embedded = *self.test_embed_files, *self.x_test_embed_files
        return [*self.test_go_files, *self.x_test_go_files, *embedded]


class Target(Struct):
    """A package, or its tests."""

    code: list[str]
    """Its own Go files, of those that are in the layout."""
    links: frozenset[str]
    """The folders of the project's packages that it holds, with its own."""
    needs: frozenset[Need]
    """Its other files, and whatever it links from outside the project."""
    may_start_programs: bool
    is_command: bool


class Listing(Struct):
    packages: dict[str, Target] = field(default_factory=dict)
    tests: dict[str, Target] = field(default_factory=dict)
    """Both by folder."""

    def targets(self) -> list[Target]:
        return [*self.packages.values(), *self.tests.values()]


class Lister:
    def __init__(self, layout: Layout, inputs: Inputs, root: Path) -> None:
        self._layout = layout
        self._inputs = inputs
        self._root = root
        self._packages = {str(root / package.folder): package for package in layout.packages}
        self._listed: dict[str, _Listed] = {}
        self._outside = cache(self._needs_of_outside)

    def listing(self, builder: Builder) -> Listing:
        listing = Listing()
        fields = ",".join(_Listed.__struct_encode_fields__)
        for module in sorted({package.module for package in self._layout.packages}):
            options = ("-e", "-deps", "-test", f"-json={fields}", "./...")
            output = builder.run(self._root, module, "list", *options)
            self._listed = {each.import_path: each for each in _entries(output)}
            self._outside.cache_clear()
            for path, listed in self._listed.items():
                package = self._packages.get(listed.dir)
                if package and package.module == module and path == package.import_path:
                    listing.packages[package.folder] = self._target(listed, listed.files, listed)
                    if binary := self._listed.get(f"{path}.test"):
                        target = self._target(listed, listed.test_files, binary)
                        listing.tests[package.folder] = target
        return listing

    def _target(self, own: _Listed, names: list[str], linked: _Listed) -> Target:
        package = self._packages[own.dir]
        known = {str(self._root / file): file for file in (*package.sources, *package.tests)}
        paths = [f"{own.dir}/{name}" for name in names]
        held = [own, *(self._listed[path] for path in linked.deps if path in self._listed)]
        held = [each for each in held if not each.standard]
        needs = set[Need](self._inputs.consulted(path for path in paths if path not in known))
        needs.update(*(self._outside(e.import_path) for e in held if e.dir not in self._packages))
        # C reads the environment unseen.
        needs.update([ALL_VARIABLES] if own.cgo_files else [])
        return Target(
            [known[path] for path in paths if path in known],
            frozenset(self._packages[e.dir].folder for e in held if e.dir in self._packages),
            frozenset(needs),
            any("os/exec" in each.imports for each in held),
            own.name == "main",
        )

    def _needs_of_outside(self, import_path: str) -> set[str]:
        listed = self._listed[import_path]
        paths = [os.path.join(listed.dir, name) for name in listed.files]  # noqa: PTH118
        code = (Path(path) for path in paths if path.endswith(".go"))
        reads_all = listed.cgo_files or any(_READS_ENVIRONMENT.search(_read(each)) for each in code)
        needs = self._inputs.consulted(filter(None, (*paths, listed.dir, listed.module.go_mod)))
        return needs | {ALL_VARIABLES} if reads_all else needs


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""  # The build says what is wrong.


def _entries(output: str) -> Iterator[_Listed]:
    # Notices of downloads come first, in the same stream.
    for entry in f"\n{output}".split("\n{\n")[1:]:
        yield msgspec.json.decode("{" + entry[: entry.rindex("\n}") + 2], type=_Listed)
