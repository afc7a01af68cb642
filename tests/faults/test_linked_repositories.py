"""In a submodule or a worktree, `.git` is a file that leads to the repository."""

import subprocess
from dataclasses import replace

import pytest
from support import git, write_files

from gaze.engine import origin, tree

FILES = {
    "shop.py": "def total(n):\n    return n + 1\n",
    "inner/note.txt": "",
    "test_shop.py": """
        import pathlib, runpy, subprocess

        def git(*arguments):
            return subprocess.check_output(["git", *arguments], text=True).strip()

        def test_the_code_that_git_leads_to():
            assert git("log", "--format=%s") == "Start"
            top = pathlib.Path(git("rev-parse", "--show-toplevel"))
            assert top == pathlib.Path.cwd()
            assert runpy.run_path(str(top / git("ls-files", "shop.py")))["total"](1) == 2
        """,
}


@pytest.fixture
def submodule(make_project, tmp_path):
    source, outer = make_project(FILES, "source"), tmp_path.resolve() / "outer"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(source.root, *arguments)
    write_files(outer, {"README": ""})
    git(outer, "init")
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", source.root, "libs/shop")
    git(outer, "commit", "-m", "Outer")
    git(source.root, "worktree", "add", tmp_path / "trees/shop")
    return replace(source, root=outer / "libs/shop")


def test_tests_that_call_git_judge_the_copy(submodule):
    assert submodule.check().verdict("total") == "checked"


@pytest.mark.parametrize(
    ("project", "folder", "top", "subject"),
    [
        ("outer/libs/shop/inner", ".", "..", "Start"),
        ("outer", "libs/shop", "libs/shop", "Start"),
        ("outer", ".", ".", "Outer"),
        ("trees/shop", ".", ".", "Start"),
    ],
)
@pytest.mark.usefixtures("submodule")
def test_git_takes_the_copy_for_its_working_tree(tmp_path, project, folder, top, subject):
    root, copy = tmp_path.resolve() / project, tmp_path.resolve() / "copy"
    place, snapshot = origin.with_surroundings(root, origin.describe(root, None, confined=True))
    copy.mkdir()
    tree.restore(str(copy), snapshot)

    def answer(*arguments):
        command = ["git", *arguments]
        return subprocess.check_output(command, cwd=copy / place / folder, text=True).strip()

    assert answer("rev-parse", "--show-toplevel") == str((copy / place / top).resolve())
    assert answer("log", "-1", "--format=%s") == subject
