import os
from collections.abc import Callable
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import Files, TinyProject, clean_environment  # noqa: E402


@pytest.fixture(autouse=True)
def _without_the_developers_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    for variable in os.environ.keys() - clean_environment().keys():
        if not variable.startswith(("PYTEST_", "COV")):
            monkeypatch.delenv(variable)


@pytest.fixture
def make_project(tmp_path: Path) -> Callable[..., TinyProject]:
    """Write a project. It gets an empty pyproject.toml, to mark its root, unless `bare`."""

    def make(files: Files, folder: str = "project", *, bare: bool = False) -> TinyProject:
        project = TinyProject(tmp_path.resolve() / folder, tmp_path.resolve() / "scratch")
        project.scratch.mkdir(exist_ok=True)
        project.write(files if bare else {"pyproject.toml": "", **files})
        return project

    return make
