import pytest
from findings import CHECKED, NOT_RUN, UNCHECKED, UNKNOWN, effect, function, report
from hypothesis import given, settings
from hypothesis import strategies as st

from gaze.model.errors import Diagnostic
from gaze.model.over_specification import OverSpecification
from gaze.score.gates import over_specified_share_gate

SOUND = function(effect(CHECKED))
RISKY = function(effect(NOT_RUN), name="risky", lines=(0, 5))
LAXEST = [{"min_contract_coverage": 0}, {"max_crapload": 99}, {"max_gaze_crapload": 99}]
UNPARSED = Diagnostic("syntax-error", "invalid syntax", "broken.py", 3, unmeasured=True)


def test_without_gates_a_run_passes():
    result = report(RISKY, diagnostics=(UNPARSED,))
    assert (result.gates, result.exit_status) == ((), 0)


def test_every_gate_is_applied():
    result = report(SOUND, RISKY, min_contract_coverage=51, max_crapload=1, max_gaze_crapload=0)
    assert [(gate.status, gate.message) for gate in result.gates] == [
        ("failed", "contract coverage 50% is below the minimum of 51%"),
        ("passed", "CRAPload 1 is within the maximum of 1"),
        ("failed", "GazeCRAPload 1 is above the maximum of 0"),
    ]
    assert result.exit_status == 1


@pytest.mark.parametrize("name", ["max_crapload", "max_gaze_crapload"])
def test_a_limit_of_0_is_strict(name):
    assert report(SOUND, **{name: 0}).exit_status == 0
    assert report(RISKY, **{name: 0}).exit_status == 1


@pytest.mark.parametrize("gate", LAXEST)
@pytest.mark.parametrize(
    ("findings", "diagnostics", "cause"),
    [
        ([], (), "no function was found"),
        ([SOUND], (UNPARSED,), "broken.py"),
        ([SOUND, function(effect(CHECKED), name="lost", lines=None, probed=False)], (), "lost"),
    ],
)
def test_no_gate_passes_on_what_was_not_measured(gate, findings, diagnostics, cause):
    result = report(*findings, diagnostics=diagnostics, **gate)
    assert (result.gates[0].status, result.exit_status) == ("unmeasured", 2)
    assert cause in result.gates[0].message


def test_a_mere_note_does_not_block_a_gate():
    assert report(SOUND, diagnostics=(Diagnostic("note", "hm"),), max_crapload=0).exit_status == 0


def test_an_unmeasured_gate_outranks_a_failed_one():
    result = report(function(lines=(0, 5)), max_crapload=0, max_gaze_crapload=0)
    assert [gate.status for gate in result.gates] == ["failed", "unmeasured"]
    assert "no effect is contractual" in result.gates[1].message
    assert result.exit_status == 2


def test_unknown_effects_do_not_help_a_gate():
    (gate,) = report(function(effect(CHECKED), effect(UNKNOWN)), min_contract_coverage=51).gates
    assert gate.status == "failed"
    assert "1 unknown" in gate.message


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 30), st.integers(1, 30), st.integers(0, 4))
def test_rounding_never_decides_the_coverage_gate(checked, missed, digits):
    exact = 100 * checked / (checked + missed)
    limit = round(exact, digits)
    effects = [effect(CHECKED)] * checked + [effect(UNCHECKED)] * missed
    result = report(function(*effects), min_contract_coverage=limit)
    assert result.exit_status == (0 if exact >= limit else 1)
    assert (result.summary.contract_coverage >= limit) == (exact >= limit)


@pytest.mark.parametrize(
    ("count", "diagnostics", "expected"),
    [
        (1, [], ("passed", "over-specification 25% is within the maximum of 25%")),
        (2, [], ("failed", "over-specification 50% is above the maximum of 25%")),
        (None, [], ("unmeasured", "over-specification cannot be judged: too costly")),
        (
            0,
            [UNPARSED] * 3,
            (
                "unmeasured",
                "over-specification cannot be judged: "
                "broken.py was not measured (syntax-error, and 2 more)",
            ),
        ),
    ],
)
def test_the_share_of_fragile_assertions(count, diagnostics, expected):
    fragile = OverSpecification(count=count, mapped_assertions=4, reason="too costly")
    gate = over_specified_share_gate(fragile, 25, diagnostics)
    assert (gate.status, gate.message) == expected
