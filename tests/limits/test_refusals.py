"""Past a limit, the real command refuses with little memory and little time."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from support import clean_environment, finish

from gaze.project import limits

_MEMORY_BYTES = 300 * limits.MEGABYTE
_CPU_SECONDS = 20
STATIC = "check --static"
GATED = "check --static --min-contract-coverage=1"
BASELINE = "check --static --baseline=given"
COVERAGE = "crap --coverprofile=given"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(18))
ENTITIES = '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><coverage>&c;</coverage>'

# A number is a size, and makes a file that takes no room on the disk.
PAST_A_LIMIT = {
    "large settings": (STATIC, ".gaze.yaml", limits.SETTINGS_BYTES + 1, "over 1 MB"),
    "large baseline": (BASELINE, "given", limits.REPORT_BYTES + 1, "over 512 MB"),
    "large results": ("view given", "given", limits.REPORT_BYTES + 1, "over 512 MB"),
    "large coverage": (COVERAGE, "given", limits.COVERAGE_BYTES + 1, "over 512 MB"),
    "large Python": (GATED, "big.py", limits.SOURCE_BYTES * 64, "over 16 MB"),
    "large Go": (GATED, "big.go", limits.SOURCE_BYTES * 64, "over 16 MB"),
    "deep Python": (GATED, "deep.py", f"x = {'(' * 300}{')' * 300}", "too many nested"),
    "deep Go": (
        GATED,
        "deep.go",
        f"package a\nfunc A() {{ _ = {'1+' * 50_000}1 }}",
        "1,000 levels",
    ),
    "deep constraint": (STATIC, "a.go", f"//go:build {'(' * 5000}\npackage a", "over 200"),
    "deep YAML": (STATIC, ".gaze.yaml", "[" * 1_000_000, "over 20 levels"),
    "YAML aliases": (STATIC, ".gaze.yaml", ALIASES, "over 10,000"),
    "deep TOML": (STATIC, "pyproject.toml", "a." * 400_000 + "a = 1", "over 100 levels"),
    "deep JSON": (BASELINE, "given", "[" * 10_000_000, "more than 100 levels"),
    "deep XML": (COVERAGE, "given", "<a>" * 3_000_000, "more than 100 levels"),
    "XML entities": (COVERAGE, "given", ENTITIES, "entities are not expanded"),
}


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))


def capped(line):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    command = [sys.executable, "-m", "gaze", *line.split()]
    return finish(subprocess.Popen(command, env=clean_environment(), preexec_fn=_cap, **pipes))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the address space")
@pytest.mark.parametrize("case", PAST_A_LIMIT)
@pytest.mark.thorough
def test_a_file_past_a_limit_is_named_with_the_limit(shop, case):
    line, name, content, limit = PAST_A_LIMIT[case]
    Path(name).write_text(content if isinstance(content, str) else "")
    if isinstance(content, int):
        os.truncate(name, content)
    result = capped(line)
    assert result.status == 2, str(result)
    assert name in result.stderr and limit in result.stderr, str(result)
    assert "Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the address space")
def test_a_file_within_its_limit_and_past_the_memory_is_no_bug(shop):
    Path("given").touch()
    os.truncate("given", limits.REPORT_BYTES)
    result = capped("view given")
    assert (result.status, result.stderr[:26]) == (2, "gaze: error: out of memory")


def test_a_file_at_the_limit_is_read_and_an_endless_one_is_not(tmp_path):
    (tmp_path / "file").write_bytes(b"12345")
    assert limits.read_limited(tmp_path / "file", 5) == b"12345"
    for path in (tmp_path / "file", Path("/dev/zero")):
        with pytest.raises(limits.TooLargeError):
            limits.read_limited(path, 4)


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/troubleshooting.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and name[0] != "_" and name != "MEGABYTE":
            assert f" {limits.megabytes(value) if 'BYTES' in name else f'{value:,}'} " in page, name
