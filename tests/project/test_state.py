import pytest
from pathspec import GitIgnoreSpec

from gaze.model.errors import GazeError
from gaze.project.state import state_folder, write_atomically


def test_git_sees_only_the_baseline(tmp_path):
    rules = (state_folder(tmp_path) / ".gitignore").read_text().splitlines()
    files = {".gitignore", "baseline.json", "report.json", "cache/entry"}
    assert files - set(GitIgnoreSpec.from_lines(rules).match_files(files)) == {"baseline.json"}


def test_a_reader_of_the_old_file_still_finds_it_whole(tmp_path):
    path = tmp_path / "report.json"
    write_atomically(path, b"old")
    with path.open("rb") as reader:
        write_atomically(path, b"new")
        assert reader.read() == b"old"
    assert path.read_bytes() == b"new"


def test_a_failed_write_is_explained_and_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(GazeError, match=r"Cannot write .*taken"):
        write_atomically(tmp_path / "taken", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
