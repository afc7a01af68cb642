"""`gaze crap` and the baseline gate, through the real command."""

import json
import subprocess
import sys

import jsonschema
import pytest
from support import clean_environment, git

SHOP = """\
def price(count):
    if count > 9:
        return count * 4
    return count * 5


class Till:
    def ring(self, amount):
        self.last = amount
        self.total = amount + 1
        return amount * 2
"""
TESTS = """\
from shop import Till, price

def test_price():
    assert price(10) == 40
    assert price(1) == 5

def test_ring():
    till = Till()
    assert till.ring(3) == 6
    assert till.last == 3
    assert till.total == 4
"""
RISKY = "def risky(x):\n" + "".join(f"    if x == {n}:\n        return {n}\n" for n in range(6))
BASELINE = ".gaze/baseline.json"
FROM_FILE = ("--coverprofile", "coverage.lcov")


def cover(project, missing=(), file="shop.py", recorded=None):
    """Write coverage in which every statement ran but those at the `missing` lines."""
    lines = enumerate((project.root / file).read_text().splitlines(), 1)
    counts = "".join(f"DA:{n},{int(n not in missing)}\n" for n, text in lines if text.strip())
    project.write({"coverage.lcov": f"SF:{recorded or file}\n{counts}end_of_record\n"})


def crap(project, *arguments, status=0, source=FROM_FILE):
    result = project.gaze("crap", "--format=json", *source, *arguments)
    assert result.status == status, str(result)
    assert "this is a bug" not in result.stderr
    return result


def statuses(result):
    rows = (result.json[key] for key in ("scores", "new_functions", "removed_functions"))
    return {row["function"]: row["status"] for part in rows for row in part}


@pytest.fixture
def shop(make_project):
    project = make_project({"shop.py": SHOP, "test_shop.py": TESTS})
    cover(project)
    return project


@pytest.fixture
def gated(shop):
    crap(shop, "--update-baseline")
    return shop


def test_a_coverage_file_from_anywhere_gives_the_result_of_a_run(shop):
    cover(shop, recorded=r"C:\work\shop.py")
    run = crap(shop, source=())
    assert crap(shop).stdout == run.stdout == shop.gaze("self-check", "--format=json").stdout
    assert [(row["function"], row["crap"]) for row in run.json["scores"]] == [
        ("price", 2),
        ("Till.ring", 1),
    ]


def test_redirection_creates_the_baseline_and_refreshes_it(shop):
    (shop.root / ".gaze").mkdir()
    command = [sys.executable, "-m", "gaze", "crap", "--format=json", *FROM_FILE]
    for missing in ((), (3, 4)):
        cover(shop, missing)
        with (shop.root / BASELINE).open("w") as file:
            subprocess.run(command, cwd=shop.root, env=clean_environment(), stdout=file, check=True)
        assert set(statuses(crap(shop)).values()) == {"unchanged"}


def test_untested_branches_fail_and_the_text_says_why(gated):
    gated.write({"shop.py": SHOP.replace(":\n", ":\n    if count < 0:\n        return 0\n", 1)})
    cover(gated, missing=[3])
    result = gated.gaze("crap", *FROM_FILE)
    assert result.status == 1
    assert "complexity rose from 2 to 3; line coverage fell from 100% to 80%" in result.stdout
    crap(gated, "--epsilon=2")


def test_a_risky_new_function_fails_and_the_output_is_the_next_baseline(gated):
    gated.write({"shop.py": SHOP + RISKY})
    cover(gated, missing=range(13, 30))
    result = crap(gated, status=1)
    assert statuses(result)["risky"] == "new_violation"
    assert result.json["summary"]["recommended_actions"][0]["fix_strategy"] == "add_tests"
    jsonschema.validate(result.json, gated.gaze("schema", "crap").json)
    assert statuses(crap(gated, "--new-threshold=56"))["risky"] == "new"
    gated.write({BASELINE: result.stdout})
    assert statuses(crap(gated))["risky"] == "unchanged"


def test_a_renamed_file_and_function_and_an_overload_pass_but_hide_nothing(gated):
    (gated.root / "shop.py").unlink()
    stub = "from typing import overload\n@overload\ndef cost(count): ...\n"
    tests = TESTS.replace("shop", "store").replace("price", "cost")
    gated.write({"store.py": stub + SHOP.replace("price", "cost"), "test_shop.py": tests})
    cover(gated, file="store.py")
    assert statuses(crap(gated)) == {"cost": "unchanged", "Till.ring": "unchanged"}
    cover(gated, missing=[5, 6, 7], file="store.py")
    assert statuses(crap(gated, "-f", "cost", status=1)) == {"cost": "regression"}


def test_functions_of_one_name_each_have_their_own_entry(shop):
    accessors = "    @property\n    def a(self):\n        return 1\n    @a.setter\n"
    accessors += "    def a(self, x):\n        self.x = x or 1\n"
    twice = "if Till:\n    def f():\n        return 1\nelse:\n    def f():\n        return 1\n"
    shop.write({"shop.py": SHOP + accessors + twice})
    cover(shop, missing=[17, 23])
    crap(shop, "--update-baseline")
    assert list(statuses(crap(shop)).values()) == ["unchanged"] * 6


def test_moving_lines_leaves_the_file_as_it_was(gated):
    before = (gated.root / BASELINE).read_bytes()
    gated.write({"shop.py": b"\r\n\r\n" + SHOP.replace("\n", "\r\n").encode()})
    cover(gated)
    crap(gated, "--update-baseline")
    assert (gated.root / BASELINE).read_bytes() == before


def test_a_narrowed_run_removes_nothing(gated):
    assert statuses(crap(gated, "-f", "price")) == {"price": "unchanged"}
    refusal = crap(gated, "-f", "price", "--update-baseline", status=2)
    assert "would drop 1 of its functions" in refusal.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('{"scores": [', "is damaged"),
        ('{"scores": []}', "holds no CRAP score"),
        ('{"scores": [{"file": "shop.py", "function": "price", "crap": 1e999}]}', "is damaged"),
        ('{"scores": [{"file": "x.py", "function": "x", "crap": 1}]}', "no function in common"),
        ('{"baseline_version": 3}', "newer Gaze"),
    ],
)
def test_a_baseline_that_cannot_be_used_is_an_error(shop, content, cause):
    shop.write({BASELINE: content})
    assert cause in crap(shop, status=2).stderr


@pytest.mark.parametrize(
    ("files", "source", "cause"),
    [
        ({"test_shop.py": TESTS.replace("40", "41")}, (), "test_price"),
        ({"broken.py": "def f(:"}, FROM_FILE, "syntax-error"),
        ({"other.py": "def f():\n    return 1\n"}, FROM_FILE, "not-in-coverage"),
        ({"shop.py": "\n\n" + SHOP}, FROM_FILE, "is stale"),
        ({"coverage.lcov": "SF:x.py\nDA:1,1\nend_of_record\n"}, FROM_FILE, "matches no source"),
    ],
)
def test_what_was_not_measured_neither_passes_nor_is_stored(gated, files, source, cause):
    before = (gated.root / BASELINE).read_bytes()
    gated.write(files)
    assert cause in crap(gated, status=2, source=source).stderr
    crap(gated, "--update-baseline", status=2, source=source)
    assert (gated.root / BASELINE).read_bytes() == before


@pytest.mark.parametrize("flag", ["--epsilon=1", "--baseline=gone.json", "--prove", "-j2"])
def test_a_flag_that_could_do_nothing_is_refused(shop, flag):
    assert flag.strip("-j2").partition("=")[0] in crap(shop, flag, status=2).stderr


def test_every_gate_applies_beside_the_baseline(gated):
    gated.write({".gaze.yaml": "scoring: {crap_threshold: 1}\ngates: {max_crapload: 1}"})
    gates = {gate["name"]: gate["status"] for gate in crap(gated, status=1).json["gates"]}
    assert gates == {"max_crapload": "failed", "baseline": "passed"}
    assert "gate-off" in crap(gated, "--max-crapload=0").stderr
    gated.write({".gaze.yaml": "baseline: {epsilom: 1}"})
    assert "baseline.epsilon" in crap(gated, status=2).stderr


def test_gate_on_change_fails_only_on_edited_functions(gated):
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(gated.root, *command)
    cover(gated, missing=[2, 3, 4])
    assert statuses(crap(gated, "--gate-on-change=HEAD"))["price"] == "regression"
    gated.write({"shop.py": SHOP.replace("> 9", ">= 10")})
    crap(gated, "--gate-on-change=HEAD", status=1)
    assert "no commit 'nowhere'" in crap(gated, "--gate-on-change=nowhere", status=2).stderr


@pytest.mark.parametrize(
    "document",
    [
        {"scores": [{"file": "/ci/shop.py", "function": "Till.ring", "crap": 1}]},
        {
            "results": [
                {
                    "target": {"package": "shop.py", "function": "ring", "receiver": "Till"},
                    "crap": 1,
                }
            ]
        },
    ],
)
def test_the_baselines_of_other_tools_are_read_even_in_utf_16(shop, document):
    shop.write({BASELINE: json.dumps(document).encode("utf-16")})
    cover(shop, missing=[9, 10, 11])
    result = crap(shop, status=1)
    assert statuses(result) == {"Till.ring": "regression", "price": "new"}
    assert "foreign-baseline" in result.stderr


def test_check_fails_when_an_effect_loses_its_only_assertion(gated):
    assert "unlike-evidence" in gated.check().stderr
    gated.check("-j1", "--update-baseline")
    inferred = crap(gated)
    assert "unlike-evidence" not in inferred.stderr
    assert "proved checks were not compared" in inferred.json["gates"][0]["message"]
    assert len((gated.root / BASELINE).read_text().splitlines()) == 2 + len(inferred.json["scores"])
    crap(gated, "--update-baseline")
    gated.write({"test_shop.py": TESTS.replace("    assert till.last == 3\n", "")})
    ring = gated.check(status=1).json["comparison"]["functions"][1]
    assert (ring["status"], ring["crap_delta"], ring["gaze_crap_delta"]) == ("regression", 0, 0.04)
    assert "self.last" in ring["causes"][-1]
    crap(gated, status=1)
    gated.check("--static", status=1)
    for shard in ("0/2", "1/2"):
        gated.check("--shard", shard)
    assert gated.gaze("merge").status == 1


def test_a_new_unchecked_function_passes_the_baseline_but_shows_as_a_drop(gated):
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(gated.root, *command)
    gated.write({"shop.py": SHOP + "def tax(net):\n    return net // 5\n"})
    for narrowing in ((), ("--diff=HEAD",)):
        summary = gated.gaze("check", "--static", "--format=markdown", *narrowing)
        assert summary.status == 0
        assert ": 0.0% (0 of 1 contractual effect checked)**" in summary.stdout
        assert "100.0% before, 80.0% after" in summary.stdout
    gated.check("--static", "--min-change-coverage=1", status=1)
    (gated.root / BASELINE).unlink()
    gated.check("--static", "--min-change-coverage=1", status=2)
    gated.check("--static", "--min-change-coverage=1", "--diff=HEAD", status=1)
