import importlib
from pathlib import Path

import pytest

import gaze.languages.python
from gaze.languages.python.analysis import analyze
from gaze.languages.python.layout import Layout
from gaze.languages.python.source import SourceCache
from gaze.model.project import Project
from gaze.model.settings import Settings
from gaze.project.documents import Mentions, scan_documents


@pytest.fixture(scope="session")
def analysed(tmp_path_factory):
    """Analyse `shop.py` with the given content, in a project that may have other files."""

    def run(content, others=None, *, settings=None, python=None, with_probes=True):
        root = tmp_path_factory.mktemp("project")
        files = {"shop.py": content, **(others or {})}
        for name, text in files.items():
            (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        modules = {name: name.removesuffix(".py") for name in files if name.endswith(".py")}
        layout = Layout(tuple(modules), ("shop.py",), (), (".",), modules)
        project = Project(root, settings or Settings(), tuple(sorted(files)))
        mentions, sources = Mentions(scan_documents(project)[0]), SourceCache(root, python)
        thresholds = project.settings.classification.thresholds
        return analyze(["shop.py"], layout, sources, mentions, thresholds, with_probes)[0]

    return run


@pytest.fixture(scope="session")
def runtime():
    """The module that probes import, where they can import it."""
    boot = Path(gaze.languages.python.__file__).parent / "worker" / "boot"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(boot)
        yield importlib.import_module("_gaze_probe")
