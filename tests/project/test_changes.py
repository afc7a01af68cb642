"""What counts as changed since a git ref, and what cannot be told."""

import os

import pytest
from support import git, write_files

from gaze.model.errors import GazeError
from gaze.project.changes import changes_since

LINES = [f"line_{n} = {n}\n".encode() for n in range(1, 21)]
TEXT = b"".join(LINES)
EDITED = TEXT.replace(b"line_5 ", b"five ")


def commit(root, files):
    write_files(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-m", "Change")


def touched(root, file="a.py", ref="main"):
    changes = changes_since(root, ref)
    return [line for line in range(1, 21) if changes.touches(file, line, line)]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    git(tmp_path, "init", "-b", "main", "repo")
    commit(tmp_path / "repo", {"a.py": TEXT, "sub/a.py": TEXT + b"sub\n", ".gitignore": "out/"})
    git(tmp_path / "repo", "switch", "-c", "work")
    return tmp_path / "repo"


def test_committed_staged_unstaged_and_untracked_lines_all_count(repo):
    commit(repo, {"a.py": EDITED})
    write_files(repo, {"a.py": EDITED.replace(b"= 9", b"= 0")})
    git(repo, "add", "a.py")
    write_files(repo, {"a.py": EDITED.replace(b"= 9", b"= 0").replace(b"= 12", b"= 0")})
    write_files(repo, {"new/b.py": TEXT, "out/c.py": TEXT})
    assert touched(repo) == [5, 9, 12]
    assert touched(repo, ref="staged") == [9]
    assert len(touched(repo, "new/b.py")) == 20
    assert touched(repo, "out/c.py") == []
    assert changes_since(repo, "main").touches("a.py", 1, 6)


def test_later_work_on_the_ref_is_not_our_change(repo):
    git(repo, "switch", "main")
    commit(repo, {"a.py": EDITED})
    git(repo, "switch", "work")
    assert changes_since(repo, "main").is_empty


def test_staged_lines_are_numbered_as_in_the_working_tree(repo):
    write_files(repo, {"a.py": EDITED})
    git(repo, "add", "a.py")
    write_files(repo, {"a.py": b"one\ntwo\n" + EDITED})
    assert touched(repo, ref="staged") == [7]


def test_everything_staged_before_the_first_commit_is_new(repo):
    git(repo, "checkout", "--orphan", "fresh")
    assert len(touched(repo, ref="staged")) == 20


def test_a_deletion_touches_the_lines_around_it(repo):
    write_files(repo, {"a.py": TEXT.replace(LINES[4], b"")})
    assert touched(repo) == [4, 5]


@pytest.mark.parametrize("tell_git", [True, False])
def test_a_rename_changes_only_the_lines_edited_with_it(repo, tell_git):
    (repo / "sub/a.py").rename(repo / "sub/b.py")
    if tell_git:
        git(repo, "add", "-A")
    assert changes_since(repo / "sub", "main").is_empty
    write_files(repo, {"sub/b.py": EDITED + b"sub\n", "sub/c.py": "new = 1\n"})
    assert touched(repo / "sub", "b.py") == [5]
    assert touched(repo / "sub", "c.py") == [1]


def test_a_subfolder_sees_only_its_own_changes(repo):
    write_files(repo, {"a.py": EDITED, "new.py": TEXT})
    assert changes_since(repo / "sub", "main").is_empty
    write_files(repo, {"sub/a.py": TEXT.replace(b"= 9", b"= 0") + b"sub\n"})
    assert touched(repo / "sub") == touched(repo, "sub/a.py") == [9]


@pytest.mark.parametrize("name", ["my file.py", "my café/é.py", 'quo"te\t.py', "b/b.py"])
def test_odd_paths_and_content_and_the_users_config_change_nothing(repo, monkeypatch, name):
    commit(repo, {name: TEXT.replace(b"\n", b"\r\n"), ".gitattributes": "*.py -diff"})
    decoys = b"++ b/a.py\r\n@@ -1 +1,9 @@\r\ndiff --git a/a.py b/a.py\r@@ -1 +1,9 @@\r\n"
    write_files(repo, {name: decoys + EDITED.replace(b"\n", b"\r\n")})
    for setting in [
        "diff.noprefix true",
        "diff.mnemonicPrefix true",
        "diff.external false",
        "color.ui always",
        "core.quotepath false",
        "diff.relative true",
        "diff.context 9",
        "diff.interHunkContext 9",
        "diff.dstPrefix new/",
        "diff.renames false",
    ]:
        git(repo, "config", *setting.split())
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=9")
    assert touched(repo, name, "HEAD") == [1, 2, 3, 8]
    assert touched(repo, "a.py", "HEAD") == []


def test_nothing_in_the_repository_is_written(repo):
    def stored():
        return {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    git(repo, "config", "core.splitIndex", "true")
    os.utime(repo / "a.py", (1, 1))
    (repo / "sub/a.py").rename(repo / "moved.py")
    before = stored()
    assert changes_since(repo, "main").is_empty
    assert changes_since(repo, "staged").is_empty
    assert stored() == before


@pytest.mark.parametrize("ref", ["mian", "--output=x", "", "main..work", "^main", "HEAD:a.py"])
def test_a_bad_ref_is_an_error(repo, ref):
    with pytest.raises(GazeError, match=r"not a git ref|knows no commit"):
        changes_since(repo, ref)


def test_a_shallow_clone_without_the_merge_base_is_an_error(repo):
    commit(repo, {"a.py": EDITED})
    git(repo.parent, "clone", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    with pytest.raises(GazeError, match=r"shallow clone.*--unshallow"):
        changes_since(repo.parent / "shallow", "origin/main")


def test_a_folder_that_git_does_not_follow_is_an_error(repo):
    write_files(repo.parent, {"loose/a.py": TEXT, "repo/out/a.py": TEXT})
    with pytest.raises(GazeError, match="git checkout"):
        changes_since(repo.parent / "loose", "main")
    with pytest.raises(GazeError, match="ignores it"):
        changes_since(repo / "out", "main")


def test_a_missing_git_is_an_error(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo))
    with pytest.raises(GazeError, match="Install git"):
        changes_since(repo, "main")
