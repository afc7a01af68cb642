"""Any file that Python accepts is analysed, and any other is reported."""

import re

import pytest
from scenarios import SIMPLE
from support import Link

ACCENTED = """# coding: {}
def {name}_asserted(n):
    word = "é"; return len("àé") + n

def {name}_ignored(n):
    word = "é"; return len("àé") + n
"""
SAVED = {
    "clean": ACCENTED.format("utf-8", name="clean").encode(),
    "bom": ACCENTED.format("utf-8", name="bom").encode("utf-8-sig"),
    "crlf": ACCENTED.format("utf-8", name="crlf").replace("\n", "\r\n").encode(),
    "latin": ACCENTED.format("latin-1", name="latin").encode("latin-1"),
}


@pytest.fixture(params=["--runner=fast", "--static"])
def mode(request):
    return request.param


@pytest.mark.parametrize(
    "mode",
    ["--runner=fast", pytest.param("--runner=plain", marks=pytest.mark.thorough), "--static"],
)
def test_encodings_line_endings_and_odd_paths_change_nothing(make_project, mode):
    tests = "".join(
        f"from {name} import *\n"
        f"def test_{name}():\n    {name}_ignored(1)\n    assert {name}_asserted(1) == 3\n"
        for name in SAVED
    )
    files = {f"{name}.py": content for name, content in SAVED.items()}
    files |= {"my tests/test_all.py": tests, "loop": Link("."), "knot": Link("knot")}
    # Proving that a result is unchecked takes every probe, which is slow on the plain runner.
    paths = ["latin.py"] if mode == "--runner=plain" else [f"{name}.py" for name in SAVED]
    report = make_project(files, "my café").check(mode, *paths)
    for name in (path.removesuffix(".py") for path in paths):
        assert report.effect(f"{name}_asserted")["sites"][0]["line"] == 3
        assert report.verdict(f"{name}_asserted") == "checked"
        assert report.verdict(f"{name}_ignored") == "unchecked"
        assert report.function(f"{name}_ignored")["line_coverage"] == (
            None if mode == "--static" else 100
        )


def test_long_chains_are_analysed(make_project, mode):
    branches = "".join(f"    elif n == {n}:\n        found = {n}\n" for n in range(1, 401))
    shop = f"def choose(n):\n    if n == 0:\n        found = 0\n{branches}    return found\n"
    shop += f"def total(n):\n    return {' + '.join(['n'] * 600)}\n"
    test = "from shop import *\ndef test_it():\n    choose(400)\n    assert total(1) == 600\n"
    report = make_project({"shop.py": shop, "test_shop.py": test}).check(mode)
    assert report.function("choose")["complexity"] == 402
    assert (report.verdict("choose"), report.verdict("total")) == ("unchecked", "checked")


def test_a_file_that_does_not_parse_is_reported_and_the_rest_is_analysed(make_project, mode):
    files = {"typo.py": "x = 1\ndef broken(:\n", "future.py": "x = 1\n\ny = x ?? 2 |> print\n"}
    report = make_project({**SIMPLE.files, **files}).check(mode)
    assert SIMPLE.verdicts_in(report) == SIMPLE.verdicts
    unmeasured = {d["file"]: d for d in report.json["diagnostics"] if d["unmeasured"]}
    assert {file: d["line"] for file, d in unmeasured.items()} == {"typo.py": 2, "future.py": 3}
    assert "--python" in unmeasured["future.py"]["message"]


def test_properties_and_decorated_nested_and_dataclass_functions_are_judged(make_project, mode):
    project = make_project(
        {
            "shop.py": """
                import dataclasses
                import functools

                @dataclasses.dataclass
                class Box:
                    side: int

                    def __post_init__(self):
                        self.volume = self.side**3

                    @property
                    def area(self):
                        return self.side**2

                    @functools.cached_property
                    def edges(self):
                        return self.side * 12

                    @staticmethod
                    def faces():
                        return 6

                @functools.lru_cache(maxsize=4)
                def decorated(n):
                    return n + 1

                def adder(step):
                    def nested(n):
                        return n + step
                    return nested
            """,
            "test_shop.py": """
                from shop import Box, adder, decorated

                def test_all():
                    box = Box(2)
                    box.edges
                    assert (box.volume, box.area, Box.faces()) == (8, 4, 6)
                    assert decorated(1) == 2
                    assert adder(1)(1) == 2
            """,
        }
    )
    report = project.check(mode)
    (nested,) = [name for name in report.names if name.endswith("nested")]
    for name in ("Box.__post_init__", "Box.area", "Box.faces", "decorated", nested):
        assert (name, report.verdict(name)) == (name, "checked")
    assert report.verdict("Box.edges") == "unchecked"


@pytest.mark.parametrize("command", ["check", "check --static", "quality -v", "analyze -v"])
def test_the_report_does_not_depend_on_the_hash_seed(make_project, command):
    tests = {f"test_{letter}.py": SIMPLE.files["test_shop.py"] for letter in "abcd"}
    stores = "".join(f"        self.{letter} = 1\n" for letter in "abcd")
    files = {**SIMPLE.files, **tests, "box.py": f"class Box:\n    def fill(self):\n{stores}"}
    first, second = (
        make_project(files, f"{seed}/project").gaze(
            *command.split(), "--format=json", env={"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert all(f"self.{letter}" in first.stdout for letter in "abcd")
    assert without_timings(first.stdout) == without_timings(second.stdout)


def without_timings(report):
    return re.sub(r'"(duration_ms|timestamp)": .*', "", report)
