"""Fetches real projects into a cache outside the checkout, and times commands in them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("BENCHMARK_CACHE", Path.home() / ".cache" / "gaze-benchmarks"))
GAZE = [sys.executable, "-m", "gaze"]
GO_TEST = ["go", "test", "-count=1", "-timeout=20s", "./..."]
VERSIONS = {
    "itsdangerous": "2.2.0",
    "semver": "3.1.1",
    "cachetools": "8.0.0",
    "tinydb": "4.9.0",
    "click": "8.5.1",
}
TEST_TOOLS = ["pytest", "pytest-cov", "freezegun", "PyYAML"]
# Peers and plain pytest get the bytecode that they would have on a developer's machine.
ENVIRONMENT = {name: text for name, text in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Project:
    name: str
    root: Path
    python: Path


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    """The peak resident size of the largest process."""
    output: str


def environment(name: str, *requirements: str) -> Path:
    """The interpreter of a virtual environment with these packages, made on first use."""
    folder = CACHE / "venvs" / name
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
    return folder / "bin/python"


def project(name: str) -> Project:
    release = f"{name}-{VERSIONS[name]}"
    root = CACHE / release
    if not root.exists():
        pip = environment("pip", "pip").with_name("pip")
        wanted = f"{name}=={VERSIONS[name]}"
        download = [pip, "download", "--quiet", "--no-deps", "--no-binary", name, "-d", CACHE]
        subprocess.run([*download, wanted], check=True)
        subprocess.run(["tar", "xf", f"{release}.tar.gz"], cwd=CACHE, check=True)
    return Project(name, root, environment(release, "--editable", str(root), *TEST_TOOLS))


@contextmanager
def copy_of(root: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        ignored = shutil.ignore_patterns(".gaze", "__pycache__")
        yield shutil.copytree(root, Path(scratch, root.name), symlinks=True, ignore=ignored)


def measure(command: list[str | Path], cwd: Path, env: dict[str, str] | None = None) -> Timing:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=cwd, env=ENVIRONMENT | (env or {}), stdout=output, stderr=errors
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{output.read()[-2000:]}{errors.read()[-2000:]}")
        return Timing(seconds, usage.ru_maxrss / 1024, output.read())


def profiled(arguments: list[str | Path], cwd: Path) -> tuple[Timing, Counter[str]]:
    """A first run of Gaze, which fills its cache, with what shares.py adds up."""
    with tempfile.NamedTemporaryFile() as noted, copy_of(cwd) as copied:
        script = Path(__file__).resolve().with_name("shares.py")
        timing = measure([sys.executable, script, noted.name, *arguments], copied)
        return timing, Counter(json.load(noted))


def median(command: list[str | Path], cwd: Path, runs: int = 3) -> Timing:
    timings = sorted((measure(command, cwd) for _ in range(runs)), key=lambda each: each.seconds)
    return timings[runs // 2]


def pytest_seconds(subject: Project, runs: int = 3) -> float:
    return median([subject.python, "-m", "pytest", "-q"], subject.root, runs).seconds


def print_row(*cells: object) -> None:
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(shown) + " |", flush=True)
