"""Runs the `go` command on a worker's copy of the project."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from gaze.engine.pool import Worker, WorkerPool
from gaze.model.errors import GazeError

# The home folder is private, so what Go would find through it is passed on by name.
_CARRIED = ("GOCACHE", "GOMODCACHE", "GOPATH", "GOENV")
_DECISIVE = ("GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "CGO_ENABLED")
_TEST_SWITCHES = ("short", "fullpath")
_TEST_OPTIONS = ("run", "skip", "parallel", "cpu", "timeout")
# Gaze sets these itself.
_OVERRIDDEN_SWITCHES = ("v", "failfast", "cover", "json")
_OVERRIDDEN_OPTIONS = ("count", "shuffle", "coverprofile", "covermode", "coverpkg")
_LISTED_FIELDS = "ImportPath,Dir,Deps,Standard,GoFiles"


class Listed(Struct, rename="pascal"):
    import_path: str
    dir: str = ""
    deps: list[str] = []
    go_files: list[str] = []
    standard: bool = False


class BuildError(Exception):
    """The compiler's output."""


class Toolchain:
    def __init__(self, pool: WorkerPool) -> None:
        go = shutil.which("go")
        if go is None:
            raise GazeError(
                "running Go tests needs the `go` command; install Go 1.22 or later and put it on "
                "PATH, or use `gaze check --static`, which runs nothing"
            )
        self.go = go
        asked = [go, "env", "-json", *_CARRIED, *_DECISIVE]
        answer = subprocess.run(asked, cwd=pool.project.root, capture_output=True, check=False)
        if answer.returncode:
            raise GazeError(f"`go env` failed:\n{answer.stderr.decode(errors='replace')}")
        self.settings: dict[str, str] = json.loads(answer.stdout)
        self.build_flags, self.test_flags = _split(pool.project.settings.run.test_args)
        self.folder = pool.folder / "go"
        self.folder.mkdir()
        if self.settings["GOCACHE"] == "off":
            self.settings["GOCACHE"] = str(self.folder / "cache")
        self.caches = tuple(Path(self.settings[name]) for name in ("GOCACHE", "GOMODCACHE"))
        self.tests_cache = self.folder / "cache-of-tests"
        for cache in (*self.caches, self.tests_cache):
            cache.mkdir(parents=True, exist_ok=True)

    def decisive_settings(self) -> dict[str, str]:
        return {name: self.settings[name] for name in _DECISIVE}

    def environment(self, worker: Worker) -> dict[str, str]:
        return worker.environment() | {name: self.settings[name] for name in _CARRIED}


class Builder:
    """Only the compiler may write to the user's Go caches; tests get a cache of their own."""

    def __init__(self, toolchain: Toolchain, worker: Worker) -> None:
        self._toolchain = toolchain
        self._worker = worker
        self._sandbox = worker.sandbox((toolchain.folder, *toolchain.caches), watched=False)

    def _go(self, folder: str, verb: str, *arguments: str) -> str:
        argv = [self._toolchain.go, verb, *self._toolchain.build_flags, *arguments]
        cwd = self._worker.workspace.root / folder
        variables = self._toolchain.environment(self._worker) | {"PWD": str(cwd)}
        status, _ = self._sandbox.run(argv, cwd, variables, None)
        output = self._sandbox.log.read_text(errors="replace")
        if status:
            raise BuildError(output)
        return output

    def list_packages(self, module: str) -> Iterator[Listed]:
        output = self._go(
            module, "list", "-e", "-deps", "-test", f"-json={_LISTED_FIELDS}", "./..."
        )
        # Notices of downloads come first, in the same stream.
        for entry in f"\n{output}".split("\n{\n")[1:]:
            yield msgspec.json.decode("{" + entry[: entry.rindex("\n}") + 2], type=Listed)

    def build_tests(self, folder: str, binary: Path, flags: Sequence[str] = ()) -> None:
        # Without debugging tables the linker takes half the time.
        self._go(folder, "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", str(binary), *flags, ".")

    def list_blocks(self, folder: str, profile: Path) -> None:
        self._go(folder, "test", "-vet=off", "-run=^$", f"-coverprofile={profile}", ".")

    def compile(self, folder: str, flags: Sequence[str]) -> None:
        self._go(folder, "list", "-export", *flags, ".")

    def overlay(self, folder: Path, files: Mapping[str, bytes]) -> str:
        """The flag that makes the compiler read these contents in place of the project's files."""
        replaced = {}
        for file, content in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
            replaced[str(self._worker.workspace.root / file)] = str(folder / file)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "overlay.json").write_text(json.dumps({"Replace": replaced}))
        return f"-overlay={folder / 'overlay.json'}"


def _split(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The flags of `go test` that are for the build, and those that are for the test binary."""
    build: list[str] = []
    test: dict[str, str] = {}
    pending = iter(arguments)
    for argument in pending:
        name, equals, value = argument.lstrip("-").removeprefix("test.").partition("=")
        if not argument.startswith("-"):
            build.append(argument)
        elif name in (*_TEST_OPTIONS, *_OVERRIDDEN_OPTIONS):
            value = value if equals else next(pending, "")
            test.update({name: value} if name in _TEST_OPTIONS else {})
        elif name in _TEST_SWITCHES:
            test[name] = value or "true"
        elif name not in _OVERRIDDEN_SWITCHES:
            build.append(argument)
    return build, test
