"""Work that is spread over the cores gives what one process would."""

import os
import subprocess
import sys

import pytest

# In a process of its own, since one that has threads does not fork.
SCRIPT = """
import os, sys
from gaze.languages import spreading
from gaze.languages.detection import languages_of
from gaze.project.discovery import open_project

def learned():
    languages = languages_of(open_project())
    return [(each.analyze(with_probes=True), each.mutants(None)) for each in languages]

alone, parent, forks = learned(), os.getpid(), []
os.register_at_fork(before=lambda: forks.append(1))
spreading._BYTES_WORTH_A_FORK, spreading.usable_cores = 1, lambda: 3
assert learned() == alone
assert len(forks) == 8

def only_in_the_parent(file):
    assert os.getpid() == parent
    return file.upper()

assert spreading.spread(only_in_the_parent, dict.fromkeys("abc", 1), str) == ["A", "B", "C"]
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="nothing is spread without fork")
def test_forks_find_what_one_process_does_and_one_that_fails_loses_nothing(make_project):
    files = {"go.mod": "module shop\n", "broken.py": "def (", "broken.go": "package shop\nfunc ("}
    for n in range(4):
        files[f"m{n}.py"] = f"def f(box):\n    box.n = {n}\n    return box, {'1 + ' * n}1\n"
        files[f"m{n}.go"] = f"package shop\nfunc F{n}(p *int) int {{ *p = {n}; return *p + 1 }}\n"
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=make_project(files).root, check=True)
