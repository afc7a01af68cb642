import contextlib
import os
import random
import socket
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from postgres_server import Postgres, running_postgres  # noqa: E402
from support import Files, TinyProject, clean_environment  # noqa: E402


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--thorough", action="store_true", help="also run the tests that do not fit in ten minutes"
    )
    parser.addoption(
        "--in-process", action="store_true", help="skip the tests that start a program, but for git"
    )
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item):
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and item.config.getoption("--no-skips"):
        reason = report.longrepr[2]
        # Nothing that CI can install makes up for an older kernel.
        if "Landlock's network rules" not in reason:
            report.outcome, report.longrepr = "failed", f"{reason}, and --no-skips is given"
    return report


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "thorough: slow, and run only with --thorough")
    if not config.getoption("--thorough") and not config.option.markexpr:
        config.option.markexpr = "not thorough"


@pytest.fixture(scope="session", autouse=True)
def _without_programs(request: pytest.FixtureRequest) -> Iterator[None]:
    start = subprocess.Popen.__init__

    def start_only_git(process, args, *rest, **options):
        if args[0] != "git":
            pytest.skip("it starts a program")
        start(process, args, *rest, **options)

    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("--in-process"):
            patch.setattr(subprocess.Popen, "__init__", start_only_git)
        yield


@pytest.fixture(autouse=True)
def _without_the_developers_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    for variable in os.environ.keys() - clean_environment().keys():
        if not variable.startswith(("PYTEST_", "COV")):
            monkeypatch.delenv(variable)


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with running_postgres() as server:
        yield server


@pytest.fixture
def make_project(tmp_path: Path) -> Callable[..., TinyProject]:
    """Write a project. It gets an empty pyproject.toml, to mark its root, unless `bare`."""

    def make(files: Files, folder: str = "project", *, bare: bool = False) -> TinyProject:
        project = TinyProject(tmp_path.resolve() / folder, tmp_path.resolve() / "scratch")
        project.scratch.mkdir(exist_ok=True)
        project.write(files if bare else {"pyproject.toml": "", **files})
        return project

    return make


@pytest.fixture
def fixed_port():
    """A free one from below those that the system hands out."""
    for port in random.sample(range(20_000, 30_000), 100):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    pytest.fail("no port is free")
