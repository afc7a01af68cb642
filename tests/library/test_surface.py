"""What users may rely on for ever: names, fields, settings, commands and flags."""

import ast
import subprocess
import sys
from pathlib import Path

from library.surface import surface

import gaze

PINNED = set((Path(__file__).parent / "fixtures/surface.txt").read_text().splitlines())


def test_nothing_that_was_promised_is_gone():
    assert sorted(PINNED - surface()) == [], "these are public, and have to keep working"


def test_nothing_is_promised_by_accident():
    assert sorted(surface() - PINNED) == [], "if these are meant to be public, see surface.py"


def test_type_checkers_see_the_same_names():
    package = Path(gaze.__file__).parent
    stub = ast.parse((package / "__init__.pyi").read_text())
    imports = [each for each in stub.body if isinstance(each, ast.ImportFrom)]
    homes = {alias.name: each.module for each in imports for alias in each.names}
    assert homes == {name: getattr(gaze, name).__module__ for name in gaze.__all__}
    assert (package / "py.typed").is_file()


def test_importing_the_package_loads_nothing_else():
    script = "import sys; known = {*sys.modules}; import gaze; print(*{*sys.modules} - known)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "gaze\n"
