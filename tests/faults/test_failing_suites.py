"""A test that fails for its own reasons never counts as having noticed an edit."""

import pytest
import scenarios
from commands import MUTATE, statuses


@pytest.mark.parametrize("runner", ["fast", "plain"])
def test_a_failing_suite_stops_the_run_and_names_the_test(make_project, command, runner):
    result = command.run(
        make_project(scenarios.ALREADY_FAILING.files), f"--runner={runner}", status=2
    )
    assert "test_broken.py::test_broken" in result.stderr
    assert "--skip-failing" in result.stderr


@pytest.mark.parametrize("runner", ["fast", "plain"])
@pytest.mark.thorough
def test_a_failing_test_is_left_out_on_request(make_project, command, runner):
    scenario = scenarios.ALREADY_FAILING
    report = command.run(make_project(scenario.files), "--skip-failing", f"--runner={runner}")
    assert command.found(scenario, report) == command.expected(scenario)
    assert "test_shop.py::test_asserted" in command.catchers(report, "asserted")
    assert "test_broken" in str(report.json["diagnostics"])


def test_a_filter_that_selects_no_test_stops_the_run(make_project, command):
    result = command.run(make_project(scenarios.SIMPLE.files), "--", "-k", "no_such_name", status=2)
    assert "no test" in result.stderr.lower()


def test_a_test_file_that_cannot_be_imported_stops_the_run(make_project, command):
    project = make_project({**scenarios.SIMPLE.files, "test_bad.py": "import not_installed"})
    assert "test_bad.py" in command.run(project, status=2).stderr


def test_a_test_that_starts_failing_midway_gets_no_credit(make_project, command, tmp_path):
    counter = tmp_path / "counter"
    counter.mkdir()
    project = make_project(scenarios.FAILS_FROM_ITS_FIFTH_RUN.files)
    arguments = (*command.arguments, "-j", "1", "--allow-write", counter)
    result = project.gaze(*arguments, env={"RUN_COUNTER": str(counter / "runs")})
    assert (counter / "runs").stat().st_size >= 5
    assert result.status in (0, 2), str(result)
    assert "test_wears_out" in result.stderr + result.stdout
    if result.status == 0:
        assert "checked" not in " ".join(command.verdicts(result).values()).split()


def test_a_test_that_fails_now_and_then_is_named_and_catches_nothing(make_project, tmp_path):
    (tmp_path / "runs").touch()
    tests = f"""
        import os, shop

        def test_unsteady():
            shop.ignored(1)
            with open({str(tmp_path / "runs")!r}, "ab") as runs:
                runs.write(b".")
                assert runs.tell() % 4

        def test_steady():
            assert shop.asserted(1) == 2
    """
    ignored = scenarios.PAIR.replace("n + 1", "n + 1 + 2 + 3 - 5")
    project = make_project({"shop.py": ignored, "test_shop.py": tests})
    report = MUTATE.run(project, "-j1", "--allow-write", tmp_path / "runs")
    assert statuses(report)["asserted"] == {"killed"}
    assert statuses(report)["ignored"] <= {"survived", "error"}
    (named,) = [each for each in report.json["diagnostics"] if each["code"] == "unsteady-test"]
    assert "test_shop.py::test_unsteady" in named["message"]


def test_random_numbers_are_the_same_in_every_run(make_project):
    tests = """
        import random, shop

        def test_sometimes():
            for function in random.sample([shop.a, shop.b, shop.c, shop.d, shop.e, shop.f], 3):
                assert function(1) == 2
    """
    project = make_project({"shop.py": scenarios.functions("a b c d e f"), "test_shop.py": tests})
    first, second = (statuses(MUTATE.run(project, "--no-cache", j)) for j in ("-j1", "-j2"))
    assert first == second
    assert set().union(*first.values()) == {"killed", "not_covered"}
