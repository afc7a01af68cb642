"""Diffs are tried with the real `patch` and `git apply`."""

import subprocess
import sys

import pytest

from gaze.measure.patches import SourceLines
from gaze.model.code import Edit

PROGRAMS = pytest.mark.parametrize("program", ["patch -p1 --fuzz=0", "git apply"])
FILLER = b"".join(b"x%d = 0\n" % number for number in range(6))


def apply(program, diff, folder):
    subprocess.run(program.split(), input=diff, cwd=folder, check=True)


@PROGRAMS
@pytest.mark.parametrize(
    ("name", "content", "old", "new"),
    [
        ("middle.py", FILLER + b"y = 1 + 2\n" + FILLER, b"+", b"-"),
        ("crlf.py", b"a = 0\r\ny = 1 + 2\r\nb = 0\r\n", b"+", b"-"),
        ("bom.py", b"\xef\xbb\xbfy = 1 + 2\n" + FILLER, b"+", b"-"),
        ("unended.py", FILLER + b"y = 1 + 2", b"+", b"-"),
        ("unended_context.py", b"y = 1 + 2\nb = 0", b"+", b"-"),
        ("my code/a b.py", b"y = 1 + 2\n", b"+", b"-"),
        ('caf\u00e9 "x".py', "\u00e9 = '\u2028\f' + 'b'\n".encode(), b"+", b"-"),
        ("latin.py", b"# coding: latin-1 \xe9\na = 0\ny = 1 + 2\n" + FILLER, b"+", b"-"),
        ("shorter.py", FILLER + b"f(\n  1,\n)\n" + FILLER, b"f(\n  1,\n)", b"pass"),
        ("longer.py", b"a = 0\nf()\n", b"f()", b"f()\ng()"),
        ("joined.py", b"a = (1,\n2)\nb = 0\n", b"1,\n", b""),
        ("removed.py", FILLER + b"f()\n", b"f()\n", b""),
    ],
)
def test_a_diff_makes_exactly_its_edit(tmp_path, program, name, content, old, new):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    start = content.index(old)
    edit = Edit(name, start, start + len(old), new, 1, 1)
    apply(program, SourceLines(name, content).diff(edit).encode(), tmp_path)
    assert path.read_bytes() == content.replace(old, new)


@PROGRAMS
def test_a_reported_diff_applies_at_the_root(committed_shop, program):
    original = "\ufeffdef add(a, b):\r\n    \u00e9 = 1\r\n    return a + b".encode()
    committed_shop.write({"prices.py": original})
    mutants = committed_shop.gaze("mutate", "--format=json", "prices.py").json["mutants"]
    [diff] = [mutant["diff"] for mutant in mutants if "a - b" in mutant["diff"]]
    apply(program, diff.encode(), committed_shop.root)
    assert (committed_shop.root / "prices.py").read_bytes() == original.replace(b"+", b"-")


def test_the_patch_of_a_mutant_holds_the_files_own_bytes(committed_shop):
    original = b"# coding: latin-1\r\ndef add(a, b):\r\n    return a + b  # caf\xe9"
    committed_shop.write({"prices.py": original})
    [mutant] = committed_shop.gaze("mutate", "--format=json", "prices.py").json["mutants"]
    before, root = committed_shop.snapshot(), committed_shop.root
    command = [sys.executable, "-m", "gaze", "mutate", "--patch", mutant["id"]]
    patch = subprocess.check_output(command, cwd=root)
    assert committed_shop.snapshot() == before
    for program in ("git apply", "patch -p1"):
        apply(program, patch, root)
        assert (root / "prices.py").read_bytes() == original.replace(b"+", b"-")
        apply(f"{program} -R", patch, root)
        assert (root / "prices.py").read_bytes() == original


@pytest.mark.parametrize(
    ("more", "words"), [([], "no mutant has the id"), (["--threshold-total=5"], "does not apply")]
)
def test_no_patch_is_printed_for_a_wrong_request(shop, more, words):
    result = shop.gaze("mutate", "--patch=0000", *more)
    assert (result.status, result.stdout, words in result.stderr) == (2, "", True)
