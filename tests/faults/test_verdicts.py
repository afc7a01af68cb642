"""The verdicts are right whatever the project's layout, options and style of test."""

import py_compile
import site
import sysconfig
import venv
from pathlib import Path

import pytest
import scenarios

# The plain runner starts pytest for every probe, so it gets the cases where the two could differ.
COMPARED = ["single_file", "reached_indirectly", "state_in_the_interpreter", "src", "coverage"]
RUNS = [(name, "fast") for name in scenarios.SELF_CONTAINED] + [(COMPARED[0], "plain")]
RUNS += [pytest.param(name, "plain", marks=pytest.mark.thorough) for name in COMPARED[1:]]


@pytest.mark.parametrize(("name", "runner"), RUNS)
def test_verdicts_are_right_and_no_file_changes(make_project, command, name, runner):
    scenario = scenarios.SELF_CONTAINED[name]
    project = make_project(scenario.files, scenario.folder)
    before = project.snapshot()
    report = command.run(project, f"--runner={runner}")
    assert command.found(scenario, report) == command.expected(scenario)
    assert command.files(report) == scenario.measured
    assert project.snapshot() == before


@pytest.mark.parametrize("runner", ["fast", "plain"])
def test_stale_bytecode_does_not_hide_an_edit(make_project, command, runner):
    project = make_project(scenarios.SIMPLE.files)
    never_stale = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(project.root / "shop.py"), invalidation_mode=never_stale, doraise=True)
    report = command.run(project, f"--runner={runner}")
    assert command.found(scenarios.SIMPLE, report) == command.expected(scenarios.SIMPLE)


@pytest.mark.parametrize("runner", ["fast", "plain"])
def test_an_editable_install_does_not_hide_an_edit(make_project, command, runner):
    scenario = scenarios.SRC_LAYOUT
    project = make_project(scenario.files)
    environment = project.root / ".venv"
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    # The project as pip links it, then our own packages for the sake of pytest.
    folders = [str(project.root / "src"), *site.getsitepackages()]
    (packages / "editable.pth").write_text("\n".join(folders))
    assert command.found(scenario, command.run(project, f"--runner={runner}")) == command.expected(
        scenario
    )


@pytest.mark.parametrize("workers", ["1", "8"])
def test_a_slow_moment_is_not_taken_for_a_hang(make_project, command, workers):
    scenario = scenarios.UNEVEN_TIMING
    report = command.run(make_project(scenario.files), "-j", workers)
    assert command.found(scenario, report) == command.expected(scenario)


def test_the_example_shop_has_full_line_coverage_and_real_gaps(make_project):
    example = Path(__file__).parents[2] / "examples/shop"
    files = [example / "pyproject.toml", *example.glob("[st]*/**/*.py")]
    project = make_project({str(file.relative_to(example)): file.read_bytes() for file in files})
    report = project.check()
    assert report.json["summary"]["line_coverage"] == 100
    assert report.verdict("Cart.total", "ReturnValue") == "checked"
    assert report.verdict("Stock.take", "ErrorReturn") == "checked"
    assert report.verdict("Stock.take", "ReceiverMutation") == "unchecked"
    assert report.verdict("Cart.apply_coupon", "ErrorReturn") == "unchecked"
