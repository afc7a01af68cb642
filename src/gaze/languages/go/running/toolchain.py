"""Runs the `go` command on a worker's copy of the project."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from gaze.engine.pool import Worker, WorkerPool
from gaze.engine.sandbox import Sandbox
from gaze.languages.go.layout import Layout
from gaze.languages.go.running.arguments import split_arguments
from gaze.languages.go.running.modules import Modules
from gaze.model.errors import GazeError

# The tests' home folder is private, so what Go would find through it is passed on by name.
_CARRIED = ("GOMODCACHE", "GOPATH", "GOENV")
_DECISIVE = (
    *("GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "GOAMD64", "GOARM64"),
    *("GOFIPS140", "CGO_ENABLED", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_LDFLAGS"),
)
_LOGGER = re.compile(
    r"type Interface interface {\s+Getenv\(\w+ string\)\s+Stat\(\w+ string\)\s+Open\(\w+ string\)"
    r"\s+Chdir\(\w+ string\)\s+}.*\nvar logger atomic\.Pointer\[Interface\]\n",
    re.DOTALL,
)


class BuildError(Exception):
    """The compiler's output."""


class Toolchain:
    def __init__(self, pool: WorkerPool, layout: Layout) -> None:
        go = shutil.which("go")
        if go is None:
            raise GazeError(
                "running Go tests needs the `go` command; install Go 1.22 or later and put it on "
                "PATH, or use `gaze check --static`, which runs nothing"
            )
        self.go = go
        asked = [go, "env", "-json", "GOROOT", "GOCACHE", *_CARRIED, *_DECISIVE]
        answer = subprocess.run(asked, cwd=pool.project.root, capture_output=True, check=False)
        if answer.returncode:
            raise GazeError(f"`go env` failed:\n{answer.stderr.decode(errors='replace')}")
        self.settings: dict[str, str] = json.loads(answer.stdout)
        run = pool.project.settings.run
        self.arguments = split_arguments(self.settings["GOFLAGS"], run.test_args)
        self._module_of = {package.folder: package.module for package in layout.packages}
        self._module_of |= {module: module for module in self._module_of.values()}
        levels = pool.place.count("/") + 1
        self.modules = Modules(pool.project.root, sorted({*self._module_of.values()}), levels)
        self.folder = pool.folder / "go"
        self.folder.mkdir()
        if self.settings["GOCACHE"] == "off":
            self.settings["GOCACHE"] = str(self.folder / "cache")
        sums = Path(self.settings["GOPATH"].split(os.pathsep)[0], "pkg", "sumdb")
        self.caches = (Path(self.settings["GOCACHE"]), Path(self.settings["GOMODCACHE"]), sums)
        self.tests_cache = self.caches[0] / "gaze-tests"
        """For the tests that run `go` themselves. It lasts, or each run would compile all of Go."""
        for cache in (*self.caches, self.tests_cache):
            cache.mkdir(parents=True, exist_ok=True)
        own = (self.settings["GOROOT"], *map(str, self.caches))
        self.own_folders = tuple({f"{path}/" for p in own for path in (p, os.path.realpath(p))})

    def decisive_settings(self) -> dict[str, str]:
        return {name: self.settings[name] for name in _DECISIVE}

    @cached_property
    def reports_lookups(self) -> bool:
        """Whether Go's logger is as lookup_runtime.go.txt takes it to be, as in 1.24 and later."""
        logger = Path(self.settings["GOROOT"], "src/internal/testlog/log.go")
        return logger.exists() and bool(_LOGGER.search(logger.read_text()))

    def place(self, folder: str, cwd: Path) -> dict[str, str]:
        """The variables for working in a package's or a module's folder."""
        return {"PWD": str(cwd), **self.modules.variables(self._module_of[folder])}

    def tests_environment(self, worker: Worker) -> dict[str, str]:
        variables = worker.environment() | {name: self.settings[name] for name in _CARRIED}
        path = f"{self.settings['GOROOT']}/bin{os.pathsep}{variables.get('PATH', os.defpath)}"
        variables |= {"GOWORK": ""} if variables.get("GOWORK", "off") != "off" else {}
        return variables | {"PATH": path, "GOCACHE": str(self.tests_cache)}


class Builder:
    """Only the compiler may write to the user's Go caches."""

    def __init__(self, toolchain: Toolchain, worker: Worker, output: Path) -> None:
        self._toolchain = toolchain
        self._worker = worker
        self._output = output

    @cached_property
    def _sandbox(self) -> Sandbox:
        return self._worker.sandbox((self._output, *self._toolchain.caches), watched=False)

    def run(self, root: Path, folder: str, verb: str, *arguments: str) -> str:
        toolchain, cwd = self._toolchain, root / folder
        argv = [toolchain.go, verb, *toolchain.arguments.build, *arguments]
        # The user's own home folder has what private modules need.
        variables = os.environ | {
            **toolchain.place(folder, cwd),
            "GOCACHE": toolchain.settings["GOCACHE"],
            **dict.fromkeys(("TMPDIR", "GOTMPDIR"), str(self._worker.workspace.temporary)),
        }
        status, _ = self._sandbox.run(argv, cwd, variables, None)
        output = self._sandbox.log.read_text(errors="replace")
        if status != 0:
            raise BuildError(output)
        return output

    def build_tests(self, folder: str, binary: Path, flags: Sequence[str]) -> None:
        # As `go test` does for a binary that it runs itself. The linker takes half the time.
        stripped = [] if "ldflags" in self._toolchain.arguments.given else ["-ldflags=-s -w"]
        options = ("-c", "-vet=off", "-json=false", "-o", str(binary), *stripped, *flags)
        self.run(self._worker.workspace.root, folder, "test", *options, ".")

    def compile(self, folder: str, flags: Sequence[str]) -> None:
        self.run(self._worker.workspace.root, folder, "list", "-export", *flags, ".")
