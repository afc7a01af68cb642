"""The `gooze` command, with real Go."""

import gzip
import os
import re
import shutil
from dataclasses import replace
from hashlib import sha256

import pytest
import yaml

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

MODULE = {
    "go.mod": "module example.com/shop\n\ngo 1.18\n",
    "tool.py": "def on():\n    return True\n",
    "shop.go": """
        package shop

        import "example.com/shop/flags"

        func Open() bool { return true && flags.On() }

        func Loose() bool { return true }

        func Unused() bool { return true }
    """,
    "shop_test.go": """
        package shop

        import "testing"

        func TestOpen(t *testing.T) {
            Loose()
            if !Open() {
                t.Fatal("closed")
            }
        }
    """,
    "flags/flags.go": "package flags\n\nfunc On() bool { return true }\n",
    "gooze.yaml": "run:\n  mutagens: [boolean]\n",
}


@pytest.fixture
def shop(make_project):
    return replace(make_project(MODULE, bare=True), program="gaze.compat.gooze")


def gooze(project, *arguments, status=0, env=None):
    result = project.gaze(*arguments, env=env)
    assert result.status == status, str(result)
    assert "Traceback" not in result.stderr, str(result)
    return result


def reports(folder):
    names = (each for each in folder.iterdir() if re.fullmatch(r"[0-9a-f]{16}\.yaml", each.name))
    return {each.name: yaml.safe_load(each.read_text()) for each in names}


def statuses(folder):
    return sorted(
        (each["source"]["origin"]["shortpath"], each["result"][0]["mutations"][0]["status"])
        for each in reports(folder).values()
    )


EXPECTED = [("flags/flags.go", 1), ("shop.go", 0), ("shop.go", 1), ("shop.go", 5)]


def test_a_run_writes_reports_that_view_prints_and_gates(shop):
    folder = shop.root / ".gooze-reports"
    run = gooze(shop, "run", "./...", "--threshold-max-survivors", "0")
    assert run.stdout.endswith("Mutation score: 25.00%\n")
    assert statuses(folder) == EXPECTED
    index = yaml.safe_load((folder / "_index.yaml").read_text())
    kinds = "total", "killed", "survived", "failed", "ignored", "not_covered"
    assert [index[f"{kind}_mutations"] for kind in kinds] == [4, 1, 2, 0, 0, 1]
    listed = {each["source_hex"]: each["mutations"] for each in index["result"]}
    [operator] = listed[sha256((shop.root / "flags/flags.go").read_bytes()).hexdigest()]
    report = reports(folder)[operator["mutation_reports"][0]]
    assert (report["source"]["package"], report["source"]["test"]) == ("flags", None)
    assert "+func On() bool { return false }" in report["diff"]
    assert "1 of 4 mutants killed" in (shop.root / ".gooze.log").read_text()

    assert gooze(shop, "report", "view").stdout == run.stdout
    gooze(shop, "report", "view", status=1, env={"GOOZE_THRESHOLD_TOTAL": "25.01"})

    theirs = "0123456789abcdef.yaml"
    (folder / theirs).write_text("mine: true\n")
    gooze(shop, "run", "./flags", "--threshold-file", "1", status=1)
    assert len(reports(folder)) == 2
    assert reports(folder)[theirs] == {"mine": True}


def test_its_own_reports_and_log_do_not_void_the_cache(shop, tmp_path):
    runs = tmp_path / "runs"
    runs.mkdir()
    counting = MODULE["shop_test.go"].replace('"testing"', '("os"; "testing")')
    shop.write({"shop_test.go": counting.replace("Loose()", f'os.MkdirTemp("{runs}", "")')})
    allowed = {"GAZE_RUN_ALLOW_WRITE": str(runs)}
    first = gooze(shop, "run", env=allowed)
    cold = len(list(runs.iterdir()))
    assert gooze(shop, "run", env=allowed).stdout == first.stdout
    assert len(list(runs.iterdir())) - cold < cold


@pytest.mark.thorough
def test_shards_are_removed_only_by_a_whole_merge(shop):
    folder = shop.root / "out"
    gooze(shop, "-o", "out", "run", "-s", "0/2")
    assert "missing 1 of 2" in gooze(shop, "report", "merge", "-o", "out", status=2).stderr
    gooze(shop, "-o", "out", "run", "-s", "1/2", "--threshold-total", "99")
    shutil.copytree(folder / "shard_1", folder / "shard_2")
    assert "twice" in gooze(shop, "report", "merge", "-o", "out", status=2).stderr
    shutil.rmtree(folder / "shard_2")

    (folder / "shard_1/notes.txt").write_text("mine")
    merged = gooze(shop, "report", "merge", "-o", "out", "--threshold-total", "99", status=1)
    assert merged.stdout.endswith("Mutation score: 25.00%\n")
    assert statuses(folder) == EXPECTED
    assert list(folder.glob("shard_*")) == [folder / "shard_1"]
    assert list(folder.glob("shard_*/*")) == [folder / "shard_1/notes.txt"]


def test_a_flag_beats_a_variable_which_beats_the_file(shop):
    def estimate(*arguments, **env):
        return gooze(shop, "run", "--estimate", *arguments, env=env).stdout.splitlines()[-1]

    assert estimate("-x", "^flags/") == "3 mutants in 1 file"
    assert estimate(GOOZE_RUN_MUTAGENS="logical") == "1 mutant in 1 file"
    both = estimate("--mutagens", "logical,boolean", GOOZE_RUN_MUTAGENS="logical")
    assert both == "5 mutants in 2 files"


def test_config_init_writes_a_file_that_loads_and_never_replaces_one(shop):
    assert "exists already" in gooze(shop, "config", "init", status=2).stderr
    assert (shop.root / "gooze.yaml").read_text() == MODULE["gooze.yaml"]
    (shop.root / "gooze.yaml").unlink()
    gooze(shop, "config", "init")
    assert yaml.safe_load((shop.root / "gooze.yaml").read_text())["run"]["parallel"] == 1
    assert gooze(shop, "run", "--estimate").stdout.endswith("5 mutants in 2 files\n")


def test_old_logs_are_compressed_and_removed_by_age_and_an_update_check_is_declined(shop):
    full = b"x" * 2**20
    settings = "no-update-check: false\nlog: {max_size: 1, max_age: 2, compress: true}"
    old = {".gooze.log.2": "", ".gooze.log.3.gz": "", ".gooze.log.2024": "", ".gooze.log.mine": ""}
    shop.write({"gooze.yaml": settings, ".gooze.log": full, ".gooze.log.1": "recent", **old})
    for name in old:
        os.utime(shop.root / name, (0, 0))
    assert "`no-update-check: false` is refused" in gooze(shop, "run", "--estimate").stderr
    left = {each.name.removeprefix(".gooze.log") for each in shop.root.glob(".gooze.log*")}
    assert left == {"", ".1", ".1.gz", ".2024", ".mine"}
    assert gzip.decompress((shop.root / ".gooze.log.1.gz").read_bytes()) == full


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ("", "run --shard 2/2", "is not a shard"),
        ("", "run -o go.mod", "cannot write reports"),
        ("", "report view", "holds no reports"),
        ("run: {paralel: 2}", "run", "Did you mean `run.parallel`?"),
        ("report: {format: teamcity}", "run", "`report.format` cannot be"),
        ("threshold: {average: 80}", "run", "gates that this gooze lacks"),
    ],
)
def test_bad_usage_exits_2_and_says_why(shop, settings, arguments, message):
    shop.write({"gooze.yaml": settings})
    assert message in gooze(shop, *arguments.split(), status=2).stderr
