"""Sorts the arguments of `go test` into those for the build and those for the test binary."""

import re
import shlex
from collections.abc import Sequence

from msgspec import Struct, field

from gaze.model.errors import GazeError

_BUILD_SWITCHES = {"race", "msan", "asan", "buildvcs", "linkshared", "modcacherw", "trimpath"}
_BUILD_OPTIONS = {
    *("p", "asmflags", "buildmode", "compiler", "gccgoflags", "gcflags", "installsuffix"),
    *("ldflags", "mod", "modfile", "overlay", "pgo", "pkgdir", "tags", "toolexec"),
}
_TEST_SWITCHES = {"short", "fullpath", "benchmem"}
_TEST_OPTIONS = {"run", "skip", "parallel", "cpu", "timeout", "bench", "benchtime"}
# These choose what is printed or written, or how often and in what order the tests run.
_UNUSED_SWITCHES = {"v", "failfast", "cover", "json", "a", "c", "n", "x", "work", "artifacts"}
_UNUSED_OPTIONS = {
    *("count", "shuffle", "vet", "o", "outputdir", "coverprofile", "covermode", "coverpkg"),
    *("cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace", "fuzz", "fuzztime"),
}
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
DEFAULT_TIMEOUT = "10m"


class Arguments(Struct):
    build: list[str] = field(default_factory=list)
    """Without those of GOFLAGS, which `go` reads itself."""
    given: set[str] = field(default_factory=set)
    """The name of every flag."""
    test: dict[str, str] = field(default_factory=dict)
    custom: list[str] = field(default_factory=list)
    """The flags that the tests themselves declare, and whatever follows `-args`."""
    wrapper: list[str] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)

    @property
    def timeout_seconds(self) -> float | None:
        parts = re.findall(r"(\d*\.?\d+)(h|ms|m|s|us|µs|ns)", self.timeout)
        return sum(float(number) * _SECONDS[unit] for number, unit in parts) or None

    @property
    def timeout(self) -> str:
        return self.test.get("timeout", DEFAULT_TIMEOUT)

    def selects(self, folder: str, import_path: str) -> bool:
        """Whether the package is among those that were named, if any were."""
        expressions = (
            re.escape(each.removeprefix("./").rstrip("/") or ".")
            .replace(r"/\.\.\.", "(/.*)?")
            .replace(r"\.\.\.", ".*")
            for each in self.patterns
        )
        names = folder, import_path
        return not self.patterns or any(re.fullmatch(e, n) for e in expressions for n in names)


def split_arguments(goflags: str, words: Sequence[str]) -> Arguments:
    arguments = Arguments()
    _take(_words(goflags, "GOFLAGS"), arguments)
    arguments.build, arguments.custom, arguments.patterns = [], [], []
    _take(words, arguments)
    return arguments


def _words(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "\\\\"))
    except ValueError as error:
        raise GazeError(f"{origin} has a quote that is not closed; close it") from error


def _take(words: Sequence[str], arguments: Arguments) -> None:
    pending, follows_custom = iter(words), False
    for word in pending:
        name, equals, value = word.lstrip("-").removeprefix("test.").partition("=")
        if not word.startswith("-"):
            (arguments.custom if follows_custom else arguments.patterns).append(word)
            continue
        follows_custom = False
        arguments.given.add(name)
        if not equals and name in {*_BUILD_OPTIONS, *_TEST_OPTIONS, *_UNUSED_OPTIONS, "exec"}:
            equals, value = "=", next(pending, "")
        if name == "args":
            arguments.custom += pending
        elif name == "exec":
            arguments.wrapper = _words(value, "-exec")
        elif name in _BUILD_SWITCHES | _BUILD_OPTIONS:
            arguments.build.append(f"-{name}{equals}{value}")
        elif name in _TEST_SWITCHES | _TEST_OPTIONS:
            arguments.test[name] = value if equals else "true"
        elif name not in _UNUSED_SWITCHES | _UNUSED_OPTIONS:
            arguments.custom.append(word)
            follows_custom = not equals
