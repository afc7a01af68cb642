import pytest
from support import write_files

from gaze.languages.go.language import Go
from gaze.model.project import Project
from gaze.model.settings import Settings


@pytest.fixture
def go_project(tmp_path, monkeypatch):
    """A module `example.com/shop` with these files, as it is built for linux/amd64."""

    def make(files, settings=None, targets=()):
        for name, value in {"GOOS": "linux", "GOARCH": "amd64", "GOFLAGS": ""}.items():
            monkeypatch.setenv(name, value)
        files = {"go.mod": "module example.com/shop\n\ngo 1.12\n", **files}
        write_files(tmp_path, files)
        return Go(Project(tmp_path, settings or Settings(), tuple(sorted(files)), targets))

    return make
