"""Files that Gaze 0.1.0 wrote. Every later Gaze must read them, so never write them again."""

import json
from pathlib import Path

import pytest
from support import git

import gaze

STORED = Path(__file__).parent / "fixtures/format_1"
WEAK = STORED.with_name("format_1_weak")


def holds(new, old):
    """Whether `new` is `old`, apart from fields that were added since."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("command", ["check", "mutate"])
def test_stored_results_are_read_whole_and_known_to_be_current(shop, command):
    content = (STORED / f"{command}.json").read_bytes()
    stored = json.loads(content)
    assert (stored["format_version"], stored["report"]["schema_version"]) == (1, 1)
    shop.write({f".gaze/results/{command}.json": content})
    result = shop.gaze("view", "--format=json")
    assert (result.status, result.stderr) == (0, "")
    assert holds(result.json, stored["report"])


def test_a_stored_check_which_has_no_parts_shows_its_gaps_in_every_format(shop):
    shop.write({".gaze/results/check.json": (STORED / "check.json").read_bytes()})
    names = "text", "html", "markdown", "sarif", "github", "junit"
    result = shop.gaze("view", "-v", *(f"--write={name}=out/{name}" for name in names))
    assert (result.status, result.stderr) == (0, "")
    assert "Stored by an earlier Gaze" in result.stdout
    for name in names:
        assert "assert on the returned value" in (shop.root / "out" / name).read_text()


def test_the_baseline_still_catches_a_lost_check(shop):
    content = (STORED / "baseline.json").read_bytes()
    assert json.loads(content)["baseline_version"] == 1
    weaker = (shop.root / "test_shop.py").read_text().replace("assert ", "")
    shop.write({".gaze/baseline.json": content, "test_shop.py": weaker})
    report = gaze.check(shop.root)
    changes = {delta.name: delta.status for delta in report.comparison.functions}
    assert changes == {"is_free": "regression", "is_dear": "unchanged"}
    assert report.exit_status == 1


def test_the_baseline_passes_on_unchanged_code_though_its_checks_are_shallow_now(make_project):
    project = make_project(
        {path.name.removesuffix(".txt"): path.read_bytes() for path in WEAK.iterdir()}
    )
    commands = [("check",), ("check", "--static"), ("crap",)]
    for command in commands:
        result = project.gaze(*command, "--baseline=baseline.json")
        assert result.status == 0, str(result)
        assert "gaze check --update-baseline [old-baseline]" in result.stderr
    assert project.check("--baseline=check.json").json["summary"]["contract_coverage"] < 100
    project.check("--static", "--baseline=crap.json")
    tests = (project.root / "test_cart.py").read_text()
    project.write({"test_cart.py": tests.replace("assert total", "total")})
    for command in commands:
        assert project.gaze(*command, "--baseline=baseline.json").status == 1
    project.check("--baseline=check.json", status=1)
    refusal = project.gaze("merge", "shard.json")
    assert (refusal.status, "Run every shard again" in refusal.stderr) == (2, True)
    assert project.gaze("view", "shard.json", "--format=html").status == 0


def test_a_check_that_only_the_earlier_breaks_proved_fails_once_its_test_changes(make_project):
    test = "import shop\ndef test_size():\n    assert len(repr(shop.size('a'))) * 0 == 0\n"
    code = "def size(s: str) -> int:\n    return len(s)\n"
    project = make_project({"shop.py": code, "test_shop.py": test})
    digest = project.check("--static").function("size")["digest"]
    proved = {"contract_coverage": 100, "gaze_crap": 1, "checked": ["ReturnValue result"]}
    entry = {"file": "shop.py", "function": "size", "digest": digest, "crap": 1, "proved": proved}
    project.write({".gaze/baseline.json": json.dumps({"baseline_version": 1, "scores": [entry]})})
    for command in (["init"], ["add", "-f", ".gaze/baseline.json", "*.py"], ["commit", "-m", "1"]):
        git(project.root, *command)
    assert project.check("-j1", "-f", "size").verdict("size") == "unchecked"
    project.write({"test_shop.py": test.replace("'a'", "'b'")})
    project.check("-j1", "-f", "size", status=1)


def test_results_of_a_later_format_are_refused_with_the_remedy(shop):
    stored = json.loads((STORED / "check.json").read_bytes())
    shop.write({"later.json": json.dumps({**stored, "format_version": 3})})
    result = shop.gaze("view", "later.json")
    assert (result.status, result.stdout) == (2, "")
    assert "Upgrade Gaze" in result.stderr
