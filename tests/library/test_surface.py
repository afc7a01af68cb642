"""The library's names and arguments, as docs/json.md shows them."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import gaze

MANUAL = (Path(__file__).parents[2] / "docs/json.md").read_text()


def test_the_manual_shows_every_public_name_and_each_argument():
    assert [name for name in gaze.__all__ if f"`{name}`" not in MANUAL] == []
    shown = dict(re.findall(r"^gaze\.(\w+)(\(.*\)) -> ", MANUAL, re.MULTILINE))
    assert shown == {name: plain_signature(getattr(gaze, name)) for name in ("check", "mutate")}


def plain_signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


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
