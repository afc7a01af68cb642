"""What a release is made of."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from gaze import __version__

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_has_the_version_and_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, CHECKOUT]
    subprocess.run(build, check=True)
    (wheel,) = tmp_path.glob(f"*-{__version__}-py3-none-any.whl")
    source = CHECKOUT / "src"
    files = {
        path.relative_to(source).as_posix()
        for path in (source / "gaze").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert any(not name.endswith(".py") for name in files)
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.startswith("gaze/")} == files


def test_only_the_tag_of_this_version_may_be_released():
    def check(tag):
        return subprocess.run([CHECKOUT / "scripts/check-tag", tag], capture_output=True, text=True)

    assert check(f"v{__version__}").returncode == 0
    for wrong in (__version__, f"v{__version__}1", "v*"):
        refused = check(wrong)
        assert refused.returncode == 1
        assert f"whose tag is v{__version__}" in refused.stderr
