"""`--diff` picks the same code from anywhere, and never passes for want of an answer."""

import os

import pytest
from commands import MUTATE
from scenarios import PAIR, SIMPLE, UNCHECKED
from support import git

EDITED = PAIR.replace("def ignored(n):\n    return n + 1", "def ignored(n):\n    return 1 + n")


@pytest.fixture
def project(make_project, tmp_path, monkeypatch):
    """One of two projects in a repository, on a branch that has changed `ignored`."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    project = make_project(SIMPLE.files, "repo/apps/my shop")
    neighbour = make_project(SIMPLE.files, "repo/apps/other")
    git(tmp_path / "repo", "init", "-b", "main")
    git(tmp_path / "repo", "add", "-A")
    git(project.root, "commit", "-m", "Start")
    git(project.root, "switch", "-c", "work")
    project.write({"shop.py": EDITED})
    neighbour.write({"shop.py": PAIR.replace("1", "2")})
    git(project.root, "commit", "-am", "Change")
    return project


def test_the_top_of_a_monorepo_and_a_subfolder_give_the_same_code(project, command):
    inside = command.run(project, "--diff=main")
    from_the_top = command.run(project, "--diff=main", "apps/my shop", cwd="../..")
    assert command.verdicts(inside) == command.verdicts(from_the_top) == {"ignored": UNCHECKED}


def test_nothing_changed_passes_a_gate_and_a_bad_ref_does_not(project):
    gate = "--threshold-total=100"
    assert MUTATE.run(project, "--diff=HEAD", gate).json["mutants"] == []
    assert "mian" in MUTATE.run(project, "--diff=mian", gate, status=2).stderr


def test_a_shallow_clone_stops_the_run(project, tmp_path, command):
    origin = (tmp_path / "repo").as_uri()
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", origin, "shallow")
    clone = tmp_path / "shallow/apps/my shop"
    assert "--unshallow" in command.run(project, "--diff=origin/main", cwd=clone, status=2).stderr
