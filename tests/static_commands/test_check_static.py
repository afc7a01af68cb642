import pytest

STATIC = ["check --static", "quality", "analyze", "docscan"]


def test_credited_reached_and_unreached_effects_are_told_apart(shop):
    report = shop.check("--static")
    verdicts = [report.verdict(name, "ReturnValue") for name in ("total", "ignored", "untested")]
    assert verdicts == ["checked", "unchecked", "not_run"]
    assert report.effect("total", "ReturnValue")["evidence"] == "inferred"
    assert report.effect("ignored")["test_to_extend"] == "test_shop.py::test_ignored"
    row = report.function("ignored")
    assert (row["line_coverage"], row["crap"], row["gaze_crap"]) == (None, None, 2)


@pytest.mark.parametrize("command", STATIC)
def test_nothing_of_the_project_or_the_engine_is_imported(shop, command):
    trap = f"open({str(shop.scratch / 'ran')!r}, 'w')\ndef trap():\n    return 1\n"
    shop.write(dict.fromkeys(["trap.py", "conftest.py", "test_trap.py", "setup.py"], trap))
    result = shop.gaze(*command.split(), env={"PYTHONVERBOSE": "1"})
    assert result.status == 0, str(result)
    assert list(shop.scratch.iterdir()) == []
    assert "import 'gaze.measure'" in result.stderr
    assert "import 'gaze.engine" not in result.stderr


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("--min-contract-coverage=10", 0),
        ("--min-contract-coverage=90", 1),
        ("--max-gaze-crapload=0", 0),
        ("--max-crapload=99", 2),
    ],
)
def test_gates_judge_only_what_was_measured(shop, gate, status):
    assert len(shop.check("--static", gate, status=status).json["gates"]) == 1


@pytest.mark.parametrize("command", ["check --static", "quality"])
def test_no_gate_passes_without_tests(shop, command):
    (shop.root / "test_shop.py").unlink()
    result = shop.gaze(*command.split(), "--max-over-specification=5")
    assert result.status == 2
    assert "[no-tests]" in result.stderr


@pytest.mark.parametrize("command", ["check --static", "quality"])
@pytest.mark.parametrize("flag", ["--jobs=2", "--no-cache", "--test-command=true"])
def test_flags_for_running_tests_are_refused(shop, command, flag):
    result = shop.gaze(*command.split(), flag)
    assert (result.status, result.stdout) == (2, "")
    assert f"{flag.partition('=')[0]} applies only when tests are run" in result.stderr


def test_arguments_for_pytest_decide_whether_doctests_count(make_project):
    source = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
    report = make_project({"shop.py": source}).check("--static", "--", "--doctest-modules")
    assert report.verdict("one") == "checked"


def test_inferred_results_do_not_replace_proved_ones(shop):
    shop.check("--static")
    stored = [path.name for path in (shop.root / ".gaze" / "results").iterdir()]
    assert stored == ["check-static.json"]
    assert "Inferred from syntax" in shop.gaze("view").stdout


def test_a_site_without_a_probe_takes_its_inferred_verdict(make_project):
    source = "import time\ndef wait():\n    time.sleep(0)\ndef nap():\n    time.sleep(0)\n"
    tests = "from shop import wait\ndef test_it():\n    wait()\n"
    report = make_project({"shop.py": source, "test_shop.py": tests}).check()
    found = [(e["verdict"], e["evidence"]) for e in map(report.effect, ["wait", "nap"])]
    assert found == [("unchecked", "inferred"), ("not_run", "proved")]
