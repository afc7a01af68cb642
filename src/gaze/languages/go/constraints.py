"""Whether the go command would build a file, decided without the toolchain."""

import math
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gaze.model.errors import GazeError
from gaze.project.limits import CONSTRAINT_TOKENS, SOURCE_BYTES, read_text

_UNIX = {
    *("aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux"),
    *("netbsd", "openbsd", "solaris"),
}
_SYSTEMS = _UNIX | {"js", "nacl", "plan9", "wasip1", "windows", "zos"}
_ARCHITECTURES = {
    *("386", "amd64", "amd64p32", "arm", "armbe", "arm64", "arm64be", "loong64", "mips", "mipsle"),
    *("mips64", "mips64le", "mips64p32", "mips64p32le", "ppc", "ppc64", "ppc64le", "riscv"),
    *("riscv64", "s390", "s390x", "sparc", "sparc64", "wasm"),
}
_ALSO_MATCHES = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_MACHINES = {"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "armv7l": "arm"}
_HEADER = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_GO_BUILD = re.compile(r"^[ \t]*//go:build[ \t]+(.*)", re.MULTILINE)
_PLUS_BUILD = re.compile(r"^[ \t]*//[ \t]*\+build[ \t]+(.*)", re.MULTILINE)
_RELEASE = re.compile(r"go1\.(\d{1,9})")
_IMPORTS_C = re.compile(r'^import\s+"C"', re.MULTILINE)


def header(content: str) -> str:
    """The comments above the package clause."""
    found = _HEADER.match(content)
    return found[0] if found else ""


class Build(NamedTuple):
    system: str
    architecture: str
    tags: frozenset[str]
    release: Callable[[], float] = lambda: math.inf
    """The N of the toolchain's go1.N. It is asked only if a file cares."""

    def includes(self, file: str, content: str) -> bool:
        if not self._name_matches(file) or ("cgo" not in self.tags and _IMPORTS_C.search(content)):
            return False
        comments = header(content)
        if found := _GO_BUILD.search(comments):
            tokens = re.findall(r"[\w.]+|&&|\|\||[!()]", found[1])
            if len(tokens) > CONSTRAINT_TOKENS:
                raise GazeError(
                    f"the //go:build line of {file} has over {CONSTRAINT_TOKENS} tags and "
                    "operators; simplify it"
                )
            return self._either(tokens[::-1])
        return all(
            any(all(map(self._term, option.split(","))) for option in line.split())
            for line in _PLUS_BUILD.findall(comments)
        )

    def _name_matches(self, file: str) -> bool:
        parts = file.rpartition("/")[2].partition(".")[0].removesuffix("_test").split("_")[1:]
        if len(parts) > 1 and parts[-2] in _SYSTEMS and parts[-1] in _ARCHITECTURES:
            return self._holds(parts[-2]) and self._holds(parts[-1])
        return not parts or parts[-1] not in _SYSTEMS | _ARCHITECTURES or self._holds(parts[-1])

    def _holds(self, tag: str) -> bool:
        release = _RELEASE.fullmatch(tag)
        return int(release[1]) <= self.release() if release else tag in self.tags

    def _term(self, term: str) -> bool:
        return self._holds(term.removeprefix("!")) != term.startswith("!")

    def _either(self, tokens: list[str]) -> bool:
        """Consumes an expression from the end of `tokens`, which are reversed."""
        alternatives = [self._operand(tokens)]
        while tokens and (operator := tokens.pop()) != ")":
            operand = self._operand(tokens)
            alternatives.append(operand if operator == "||" else alternatives.pop() and operand)
        return any(alternatives)

    def _operand(self, tokens: list[str]) -> bool:
        token = tokens.pop() if tokens else ""
        if token == "!":
            return not self._operand(tokens)
        return self._either(tokens) if token == "(" else self._holds(token)


def toolchain_release(root: Path) -> float:
    """Without a toolchain at hand that the project accepts, it is taken to be the newest."""
    if go := shutil.which("go"):
        offline = os.environ | {"GOPROXY": "off"}
        asked = [go, "env", "GOVERSION"]
        answer = subprocess.run(asked, cwd=root, env=offline, capture_output=True, check=False)
        if release := _RELEASE.search(os.fsdecode(answer.stdout)):
            return int(release[1])
    return math.inf


def go_environment() -> dict[str, str]:
    """With what `go env -w` has stored."""
    folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    folder = "~/Library/Application Support" if sys.platform == "darwin" else folder
    try:
        file = Path(os.environ.get("GOENV") or f"{folder}/go/env").expanduser()
        lines = read_text(file, SOURCE_BYTES).splitlines()
    except (OSError, RuntimeError):
        lines = []
    stored = dict(line.split("=", 1) for line in lines if "=" in line)
    return stored | {name: value for name, value in os.environ.items() if value}


def current_build(test_args: Sequence[str], environment: Mapping[str, str] | None = None) -> Build:
    environment = go_environment() if environment is None else environment
    host = "windows" if sys.platform == "win32" else sys.platform.rstrip("0123456789")
    machine = platform.machine().lower()
    native = host, _MACHINES.get(machine, machine)
    system = environment.get("GOOS") or native[0]
    architecture = environment.get("GOARCH") or native[1]
    arguments = [*environment.get("GOFLAGS", "").split(), *test_args]
    tags = {system, _ALSO_MATCHES.get(system, system), architecture, "gc", *_given_tags(arguments)}
    if system in _UNIX:
        tags.add("unix")
    if "-race" in arguments:
        tags.add("race")
    has_compiler = environment.get("CC") or shutil.which("gcc") or shutil.which("clang")
    cgo_default = "1" if has_compiler and (system, architecture) == native else "0"
    if (environment.get("CGO_ENABLED") or cgo_default) == "1":
        tags.add("cgo")
    return Build(system, architecture, frozenset(tags))


def _given_tags(arguments: list[str]) -> list[str]:
    """The last `-tags` wins."""
    tags = ""
    for argument, following in zip(arguments, [*arguments, ""][1:], strict=True):
        flag, equals, value = argument.partition("=")
        if flag in ("-tags", "--tags"):
            tags = value if equals else following
    return tags.replace(",", " ").split()
