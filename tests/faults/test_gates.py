"""A gate passes only on what was measured, and every gate that is set is applied."""

import pytest
from scenarios import ALREADY_FAILING, PAIR, SIMPLE

LENIENT_GATES = ["--min-contract-coverage=1", "--max-crapload=99", "--max-gaze-crapload=99"]
PASSING_TEST = "def test_it():\n    assert True\n"
# With no test, four branches give a CRAP score of 30.
UNTESTED = {"risky.py": "def risky(n):\n" + "    if n:\n        return 1\n" * 4}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"shop.py": PAIR}, "no test"),
        ({"shop.py": "LIMIT = 1", "test_shop.py": PASSING_TEST}, "no function"),
        ({**SIMPLE.files, "broken.py": "def broken(:\n"}, "broken.py"),
        (ALREADY_FAILING.files, "test_broken"),
    ],
    ids=["no tests", "no functions", "unparsed file", "failed tests"],
)
def test_gates_do_not_pass_on_what_was_not_measured(make_project, files, cause):
    assert cause in make_project(files).check(*LENIENT_GATES, status=2).stderr.lower()


def test_a_gate_does_not_pass_when_the_tests_load_another_copy_of_the_code(make_project):
    installed = make_project({"shop.py": PAIR}, "installed")
    conftest = f"import sys\nsys.path.insert(0, {str(installed.root)!r})\nimport shop\n"
    project = make_project({**SIMPLE.files, "conftest.py": conftest})
    assert "shop" in project.check(*LENIENT_GATES, status=2).stderr


def test_a_gate_does_not_pass_when_nothing_is_contractual(make_project):
    test = "import shop\ndef test_it():\n    shop.nothing()\n"
    project = make_project({"shop.py": "def nothing():\n    pass\n", "test_shop.py": test})
    assert project.check().json["summary"]["contract_coverage"] is None
    assert "contract" in project.check("--min-contract-coverage=1", status=2).stderr


@pytest.mark.parametrize(
    ("limits", "status"),
    [((30, 1, 1), 0), ((40, 1, 1), 1), ((30, 0, 1), 1), ((30, 1, 0), 1)],
    ids=["all met", "contract coverage", "crapload", "gaze crapload"],
)
def test_each_of_several_gates_can_fail_the_run(make_project, limits, status):
    flags = "--min-contract-coverage={} --max-crapload={} --max-gaze-crapload={}".format(*limits)
    report = make_project({**SIMPLE.files, **UNTESTED}).check(*flags.split(), status=status)
    summary = report.json["summary"]
    assert summary["contract_coverage"] == pytest.approx(33.3, abs=0.1)
    assert (summary["crapload"], summary["gaze_crapload"]) == (1, 1)


def test_a_gate_in_the_settings_holds_until_its_own_flag_replaces_it(make_project):
    project = make_project({**SIMPLE.files, ".gaze.yaml": "gates: {min_contract_coverage: 60}"})
    failed = project.check("--max-crapload=9", status=1)
    passed = project.check("--min-contract-coverage=50", status=0)
    assert failed.json["summary"]["contract_coverage"] == 50
    assert passed.json["summary"]["contract_coverage"] == 50


def test_a_mistyped_gate_is_an_error(make_project):
    project = make_project({**SIMPLE.files, "ci.yaml": "gates: {min_contract_coverge: 60}"})
    result = project.check("--config", "ci.yaml", status=2)
    assert "min_contract_coverage" in result.stderr
    assert result.stdout == ""
