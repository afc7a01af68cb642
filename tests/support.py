"""Tiny real projects, and the real command run on them.

def test_an_asserted_result_is_checked(make_project):
    project = make_project({"shop.py": "...", "test_shop.py": "..."})
    assert project.check().verdict("total", "ReturnValue") == "checked"
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import dedent
from typing import Any

import pytest

TIMEOUT_SECONDS = 180
_OUTER_VARIABLES = (
    *("GAZE_", "PYTEST_", "COV_CORE_", "COVERAGE_"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "GITHUB_STEP_SUMMARY"),
)
# Loading our own pytest plugins would triple the time. A project that wants one says `-p NAME`.
_NO_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


@dataclass(frozen=True)
class Link:
    """A symbolic link, as the content of a file."""

    target: str


Files = Mapping[str, str | bytes | Link]
"""Contents by path. Text is dedented and loses its opening newline; bytes are written as given."""


def write_files(root: Path, files: Files) -> None:
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(dedent(content).removeprefix("\n"), encoding="utf-8")


def git(root: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def clean_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Our environment, without what this test run or the developer's shell put there."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_OUTER_VARIABLES)}
    return {**kept, **(extra or {})}


@dataclass(frozen=True)
class Result:
    """A finished command. The methods read the JSON report of `gaze check`."""

    status: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"exit status {self.status}\n{self.stderr}\n{self.stdout[:2000]}"

    @cached_property
    def json(self) -> Any:
        assert self.stdout.strip(), f"no report: {self}"
        return json.loads(self.stdout)

    @property
    def names(self) -> list[str]:
        return [function["name"] for function in self.json["functions"]]

    @property
    def files(self) -> set[str]:
        return {function["file"] for function in self.json["functions"]}

    def function(self, name: str) -> Any:
        found = [function for function in self.json["functions"] if function["name"] == name]
        assert len(found) == 1, f"expected one {name} among {self.names}"
        return found[0]

    def effect(self, function: str, type: str | None = None, target: str | None = None) -> Any:
        """The function's one effect, or its one effect of this type and target."""
        effects = self.function(function)["effects"]
        found = [e for e in effects if type in (None, e["type"]) and target in (None, e["target"])]
        assert len(found) == 1, f"expected one {type or 'effect'} in {function}: {effects}"
        return found[0]

    def verdict(self, function: str, type: str | None = None, target: str | None = None) -> str:
        return self.effect(function, type, target)["verdict"]

    def verdicts(self) -> dict[tuple[str, str, str], str]:
        """Every verdict, by function, effect type and target."""
        return {
            (function["name"], effect["type"], effect["target"]): effect["verdict"]
            for function in self.json["functions"]
            for effect in function["effects"]
        }


@dataclass(frozen=True)
class TinyProject:
    root: Path
    scratch: Path
    """The TMPDIR of its commands, so that a test can see what they leave behind."""
    program: str = "gaze"
    """The module that `start` runs."""

    def write(self, files: Files) -> None:
        write_files(self.root, files)

    def snapshot(self) -> dict[str, bytes]:
        """The content of every file, apart from Gaze's own state."""
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes()
            for path in self.root.rglob("*")
            if not path.is_symlink() and path.is_file() and ".gaze" not in path.parts
        }

    def start(
        self, *arguments: str | Path, env: Mapping[str, str] | None = None, cwd: str | Path = "."
    ) -> subprocess.Popen[str]:
        """Start `gaze ARGUMENTS`. Pass the process to `finish`."""
        return subprocess.Popen(
            [sys.executable, "-m", self.program, *map(str, arguments)],
            cwd=self.root / cwd,
            env=clean_environment({"TMPDIR": str(self.scratch), **_NO_PLUGINS, **(env or {})}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def gaze(
        self, *arguments: str | Path, env: Mapping[str, str] | None = None, cwd: str | Path = "."
    ) -> Result:
        """Run `gaze ARGUMENTS`, whatever its exit status."""
        return finish(self.start(*arguments, env=env, cwd=cwd))

    def check(
        self,
        *arguments: str | Path,
        status: int = 0,
        env: Mapping[str, str] | None = None,
        cwd: str | Path = ".",
    ) -> Result:
        """Run `gaze check --format=json ARGUMENTS`, which must exit with `status`."""
        result = self.gaze("check", "--format=json", *arguments, env=env, cwd=cwd)
        assert result.status == status, str(result)
        assert "Traceback (most recent call last)" not in result.stderr, str(result)
        return result


def finish(process: subprocess.Popen[str]) -> Result:
    with process:
        try:
            stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        finally:
            process.kill()
    if "needs the `go` command" in stderr and not shutil.which("go"):
        pytest.skip("needs Go")
    return Result(process.returncode, stdout, stderr)
