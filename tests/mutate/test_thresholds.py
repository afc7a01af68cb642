"""The mutation score and its gates."""

import pytest

from gaze.model.errors import Diagnostic
from gaze.model.mutation_report import MutantReport
from gaze.model.scope import WHOLE
from gaze.model.settings import Gates
from gaze.model.taxonomy import Status
from gaze.score.mutation import build_mutation_report

EVERY_GATE = Gates(threshold_total=0, threshold_file=0, threshold_max_survivors=9)


def mutants(file="a.py", **counts):
    return [
        MutantReport(
            id=f"{status}{number}",
            language="python",
            file=file,
            line=1,
            function="f",
            operator="arithmetic",
            description="",
            status=Status(status),
            killed_by=None,
            reason=None,
            diff="",
        )
        for status, count in counts.items()
        for number in range(count)
    ]


def report(found, gates=EVERY_GATE, diagnostics=()):
    return build_mutation_report(found, diagnostics, gates, WHOLE)


def test_only_kills_count_and_errors_are_left_out():
    found = mutants(killed=1, survived=1, not_covered=1, timeout=1, error=6)
    assert report(found).summary.score == 25


def test_rounding_does_not_pass_a_gate():
    result = report(mutants(killed=2, survived=1), Gates(threshold_total=66.67))
    assert (result.summary.score, result.exit_status) == (66.66, 1)


@pytest.mark.parametrize("found", [[], mutants(error=2)])
def test_no_gate_passes_with_nothing_scored(found):
    result = report(found)
    assert result.summary.score is None
    assert [gate.status for gate in result.gates] == ["unmeasured"] * 3


def test_no_gate_passes_when_a_file_was_left_out():
    unparsed = Diagnostic("syntax-error", "bad", "b.py", 1, unmeasured=True)
    result = report(mutants(killed=1), diagnostics=[unparsed])
    assert [gate.status for gate in result.gates] == ["unmeasured"] * 3


def test_a_file_of_errors_does_not_pass_the_file_gate():
    result = report(mutants(killed=1) + mutants("b.py", error=1))
    assert [gate.status for gate in result.gates] == ["passed", "unmeasured", "passed"]


@pytest.mark.parametrize(("status", "exit_status"), [("killed", 0), ("not_covered", 1)])
def test_zero_survivors_is_strict(status, exit_status):
    result = report(mutants(**{status: 1}), Gates(threshold_max_survivors=0))
    assert result.exit_status == exit_status


def test_every_gate_is_applied_whether_from_a_flag_or_a_file(shop):
    shop.write({".gaze.yaml": "gates:\n  threshold_file: 90\n"})
    result = shop.gaze(
        "mutate", "--format=json", "--threshold-total=10", "--threshold-max-survivors=0"
    )
    assert result.status == 1
    assert {gate["name"]: gate["status"] for gate in result.json["gates"]} == {
        "threshold_total": "passed",
        "threshold_file": "failed",
        "threshold_max_survivors": "failed",
    }
    assert "people.py" in result.stderr
