"""Coverage files, as the real tools write them and as they arrive from elsewhere."""

import codecs
import shutil
import subprocess
import sys

import pytest
from support import clean_environment, write_files

from gaze.languages.coverage import read_coverage
from gaze.model.errors import GazeError

CART = "src/shop/cart.py"
SOURCES = [CART, "src/shop/__init__.py", "src/shop/unmentioned.go"]
CODE = "def total(n):\n    if n:\n        return 1\n\n    return 2\n\n\ntotal(1)\n"
PYTHON = {CART: CODE, "src/shop/__init__.py": "", "src/run.py": "import shop.cart"}
REPORTS = ["coverage.json", "coverage.xml", "coverage.lcov"]
DATA_FILES = ["lines.data", "arcs.data"]
GO = {
    "api/go.mod": "// The shop.\nmodule example.com/shop/v2\n\ngo 1.20\n",
    "api/cart/cart.go": "package cart\n\nfunc Total(n int) int {\n\tif n > 0 {\n\t\tn++\n\n"
    "\t\treturn n\n\t}\n\treturn 2\n}\n",
    "api/cart/cart_test.go": 'package cart\nimport "testing"\n'
    "func TestTotal(t *testing.T) { Total(1) }\n",
}


def run(folder, *command):
    subprocess.run(command, cwd=folder, env=clean_environment(), check=True, capture_output=True)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """A project with a file of each kind from coverage.py."""
    root = tmp_path_factory.mktemp("measured")
    write_files(root, {**PYTHON, ".coveragerc": "[lcov]\nline_checksums = true"})
    for command in (
        "run --source=src/shop --data-file=lines.data src/run.py",
        "run --source=src/shop --data-file=arcs.data --branch src/run.py",
        *(f"{kind} --data-file=arcs.data" for kind in ("json", "xml", "lcov")),
    ):
        run(root, sys.executable, "-m", "coverage", *command.split())
    return root


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path, PYTHON)
    return tmp_path


def read(root, content, sources=SOURCES):
    (root / "report").write_bytes(content)
    return read_coverage(root / "report", root, sources)


def lcov(*paths):
    lines = "".join(f"DA:{line},1\n" for line in (1, 2, 3, 5, 8))
    return "".join(f"SF:{path}\n{lines}end_of_record\n" for path in paths).encode()


@pytest.mark.parametrize("name", REPORTS + DATA_FILES)
def test_each_format_is_read_in_place_and_in_another_checkout(measured, root, name):
    before = {path: path.stat().st_mtime_ns for path in measured.iterdir()}
    for checkout in (measured, root):
        coverage = read_coverage(measured / name, checkout, SOURCES)
        assert coverage[CART].executed == {1, 2, 3, 8}
        assert coverage[CART].missing == ({5} if name in REPORTS else None)
        assert "src/shop/unmentioned.go" not in coverage
    assert {path: path.stat().st_mtime_ns for path in measured.iterdir()} == before


@pytest.mark.parametrize("name", REPORTS)
def test_a_bom_crlf_and_blank_lines_change_nothing(measured, root, name):
    clean = (measured / name).read_bytes()
    write_files(root, {CART: codecs.BOM_UTF8 + CODE.replace("\n", "\r\n").encode()})
    saved = codecs.BOM_UTF8 + b"\r\n" + clean.replace(b"\n", b"\r\n\r\n")
    assert read(root, saved) == read(root, clean)


@pytest.mark.parametrize("name", REPORTS + DATA_FILES)
def test_a_truncated_file_is_an_error(measured, root, name):
    content = (measured / name).read_bytes()
    with pytest.raises(GazeError, match="is not a whole"):
        read(root, content[: len(content) // 2])


@pytest.mark.parametrize("name", REPORTS + DATA_FILES)
@pytest.mark.parametrize("code", ["\n" + CODE, CODE.removesuffix("total(1)\n")])
def test_coverage_of_an_older_source_is_stale(measured, root, name, code):
    write_files(root, {CART: code.encode()})
    with pytest.raises(GazeError, match=r"stale: in src/shop/cart.py, line \d is (blank|past)"):
        read_coverage(measured / name, root, SOURCES)


@pytest.mark.parametrize("name", REPORTS + DATA_FILES)
def test_a_function_that_the_file_never_saw_makes_it_stale(make_project, name):
    project = make_project({"shop.py": "def total():\n    return 1\n"})
    for command in (
        "run --data-file=lines.data shop.py",
        "run --data-file=arcs.data --branch shop.py",
    ):
        run(project.root, sys.executable, "-m", "coverage", *command.split())
    if name in REPORTS:
        kind = name.partition(".")[2]
        run(project.root, sys.executable, "-m", "coverage", kind, "--data-file=arcs.data")
    project.write({"shop.py": "def total():\n    return 1\ndef risky():\n    return 2\n"})
    for command in (["crap", "--coverprofile"], ["mutate", "--coverage-profile"]):
        result = project.gaze(*command, name)
        assert result.status == 2 and "is stale: in shop.py" in result.stderr, str(result)


@pytest.mark.parametrize("name", REPORTS + DATA_FILES)
def test_a_statement_in_place_of_a_blank_line_makes_it_stale(measured, root, name):
    write_files(root, {CART: CODE.replace("\n\ntotal", "\nx = 1\ntotal")})
    with pytest.raises(GazeError, match=r"stale.*line 7"):
        read_coverage(measured / name, root, SOURCES)


def test_another_function_of_the_same_shape_makes_it_stale(measured, root):
    write_files(root, {CART: CODE.replace("total", "price")})
    with pytest.raises(GazeError, match="no longer in total"):
        read_coverage(measured / "coverage.json", root, SOURCES)


def test_excluded_and_dead_statements_need_not_be_listed(root):
    unlisted = "def debug():  # pragma: no cover\n    return 3\nif 0:  # ours\n    total(2)\n"
    write_files(root, {CART: CODE + unlisted, ".coveragerc": "[report]\nexclude_also = ours"})
    assert read(root, lcov(CART))[CART].missing == set()


def test_a_checksum_shows_an_edit_that_moves_no_line(measured, root):
    write_files(root, {CART: CODE.replace("return 2", "return 3")})
    with pytest.raises(GazeError, match="line 5 does not match its checksum"):
        read_coverage(measured / "coverage.lcov", root, SOURCES)


@pytest.mark.parametrize(
    "path",
    [
        r"C:\Users\me\shop\src\shop\cart.py",
        r".\src\shop\cart.py",
        "/ci/work/src/shop/cart.py",
        "../src/shop/cart.py",
        "shop/cart.py",
        ".tox/py/lib/site-packages/shop/cart.py",
    ],
)
def test_a_path_from_elsewhere_is_matched_by_its_end(root, path):
    assert list(read(root, lcov(path))) == [CART]


@pytest.mark.parametrize(
    "other",
    ["/ci/tests/utils.py", "/ci/gone/utils.py", "/env/site-packages/requests/utils.py"],
)
def test_a_namesake_gives_a_source_no_coverage(root, other):
    write_files(root, {"utils.py": CODE, "tests/utils.py": CODE})
    assert list(read(root, lcov(f"/ci/{CART}", other), [CART, "utils.py"])) == [CART]


@pytest.mark.parametrize("paths", [["cart.py"], [f"/one/{CART}", f"/two/{CART}"]])
def test_ambiguous_paths_are_an_error(root, paths):
    write_files(root, {"src/old/cart.py": CODE})
    with pytest.raises(GazeError, match=r"ambiguous: .*cart.py could be .* or "):
        read(root, lcov(*paths), [CART, "src/old/cart.py"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (b"PK\3\4", "not a coverage file"),
        (b'{"functions": []}', "not a whole coverage.py JSON"),
        (b"<testsuites/>", "not a whole Cobertura"),
        (b'<!DOCTYPE c [<!ENTITY a "b">]><coverage>&a;</coverage>', "declares the entity a"),
        (b"mode: set\n", "mentions no file"),
        (b"mode: set\nshop/a.go:3.1,4", "line 2 is"),
        (lcov("/ci/other/cart.py"), "matches no source.*/ci/other/cart.py"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(root, content, cause):
    with pytest.raises(GazeError, match=cause):
        read(root, content)


def test_a_missing_or_huge_file_is_an_error(root):
    with pytest.raises(GazeError, match="Cannot read"):
        read_coverage(root / "huge", root, SOURCES)
    with (root / "huge").open("wb") as file:
        file.truncate(513 * 1024 * 1024)
    with pytest.raises(GazeError, match="over 512 MB"):
        read_coverage(root / "huge", root, SOURCES)


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_a_go_profile_keeps_its_blocks_and_is_checked_against_the_source(root):
    source = "api/cart/cart.go"
    write_files(root, GO)
    run(root / "api", "go", "test", "-vet=off", "-coverprofile=cover.out", "./...")
    profile = (root / "api/cover.out").read_bytes()
    coverage = read(root, profile, [source])[source]
    assert sum(block.statements for block in coverage.blocks) == 4
    assert sum(block.statements for block in coverage.blocks if block.executed) == 3
    assert {4, 5, 7} <= coverage.executed
    assert coverage.missing == {9}
    assert read(root, profile + profile.replace(b" 1\n", b" 0\n"), [source])[source] == coverage

    for edited in (
        "// A new line.\n" + GO[source],
        GO[source] + "\nfunc Risky() int { return 1 }\n",
        GO[source].replace("n++\n\n", "n++\n\t\tn--\n"),
        GO[source].replace("n > 0", "n > 1000"),
    ):
        write_files(root, {source: edited})
        with pytest.raises(GazeError, match="stale"):
            read(root, profile, [source])
