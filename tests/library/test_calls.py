"""`gaze.check` and `gaze.mutate`, called as docs/json.md says."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

import gaze


def verdicts(report):
    return {f.name: (e.verdict, e.evidence) for f in report.functions for e in f.effects}


def test_check_returns_what_the_command_prints_and_prints_nothing(shop, capfd, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(shop.root / "summary"))
    before = shop.snapshot()
    settings = {"gates.min_contract_coverage": 90, "run.python": Path(sys.executable)}
    report = gaze.check(shop.root, settings=settings)
    assert capfd.readouterr() == ("", "")
    assert shop.snapshot() == before
    assert isinstance(report, gaze.CheckReport)
    assert verdicts(report) == {
        "is_free": ("checked", "proved"),
        "is_dear": ("unchecked", "proved"),
    }
    assert report.exit_status == 1
    printed = shop.check("--min-contract-coverage=90", status=1)
    assert json.loads(msgspec.json.encode(report)) == printed.json
    assert msgspec.json.decode(printed.stdout, type=gaze.CheckReport) == report


def test_mutate_works_on_any_thread(shop):
    with ThreadPoolExecutor() as pool:
        report = pool.submit(gaze.mutate, shop.root / "shop.py", functions="is_dear").result()
    assert isinstance(report, gaze.MutationReport)
    assert {(each.function, each.status) for each in report.mutants} == {("is_dear", "survived")}
    assert (report.summary.score, report.exit_status) == (0, 0)


def test_a_static_check_of_the_working_directory_takes_a_settings_file(shop, monkeypatch):
    shop.write({"strict.yaml": "gates:\n  min_contract_coverage: 100\n"})
    monkeypatch.chdir(shop.root)
    report = gaze.check(static=True, functions=["is_free"], config="strict.yaml")
    assert verdicts(report) == {"is_free": ("checked", "inferred")}
    assert [(gate.name, gate.status) for gate in report.gates] == [
        ("min_contract_coverage", "passed")
    ]


@pytest.mark.parametrize("call", [gaze.check, gaze.mutate])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"run.job": 2}}, "Did you mean `run.jobs`"),
        ({"functions": ["absent"]}, "no function is named absent"),
        ({"config": "absent.yaml"}, "Cannot read the settings file"),
        ({"diff": "main"}, "Cannot tell what changed"),
    ],
)
def test_what_cannot_be_measured_raises(shop, call, options, message):
    with pytest.raises(gaze.GazeError, match=message):
        call(shop.root, **options)
