"""A test that fails for its own reasons never counts as having noticed an edit."""

import pytest
import scenarios


@pytest.mark.parametrize("runner", ["fast", "plain"])
def test_a_failing_suite_stops_the_run_and_names_the_test(make_project, command, runner):
    result = command.run(
        make_project(scenarios.ALREADY_FAILING.files), f"--runner={runner}", status=2
    )
    assert "test_broken.py::test_broken" in result.stderr
    assert "--skip-failing" in result.stderr


@pytest.mark.parametrize("runner", ["fast", "plain"])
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
