import click
import pytest
from findings import (
    CHECKED,
    CRASH_ONLY,
    NOT_RUN,
    SHALLOW,
    UNCHECKED,
    UNKNOWN,
    effect,
    function,
    report,
)
from msgspec.structs import replace

from gaze.model.errors import Diagnostic
from gaze.report.diagnostics import render_diagnostics
from gaze.report.rows.check import CheckSheet
from gaze.report.text.check import render_check

MANY = report(*(function(effect(UNCHECKED), name=f"f{n}", complexity=n) for n in range(1, 41)))


def text(result, top=5, **options):
    return click.unstyle(render_check(CheckSheet(result), top=top, **options))


def test_the_figures_and_a_gap_read_as_in_the_manual():
    cart = function(effect(CHECKED, target="self.total"), effect(UNCHECKED, NOT_RUN), complexity=8)
    shown = text(report(cart, min_contract_coverage=80))
    assert (
        """
  Line coverage      70.0%  7 of 10 statements in functions run
  Contract coverage  50.0%  1 of 2 contractual effects checked, 0 unknown
"""
        in shown
    )
    assert (
        """
  Cart.add  (contract 50.0%, GazeCRAP 16.0)
    1. src/shop.py:13  changes self.items
       unchecked:  it runs, but no test notices when it is broken
       missed:     `self.items` one higher (line 13)
       not run:    line 14
       extend:     tests/test_shop.py::test_add
       lacks:      assert on self.items after the call
"""
        in shown
    )
    words = " ".join(shown.split())
    assert "1 simple but underspecified (Q3)" in words
    assert "9.7 16.0 add assertions src/shop.py:7 Cart.add" in words
    assert shown.endswith("Gate FAILED: contract coverage 50% is below the minimum of 80%\n")


def test_a_gap_says_what_slipped_through_and_a_function_is_named_once():
    record = {"number": CHECKED, "tax": SHALLOW, "item 2": UNCHECKED, "lock": UNKNOWN}
    cart = function(effect(record, via="Cart._put"), effect(CRASH_ONLY, target="n", line=20))
    assert text(report(cart)).endswith(
        """Gaps, riskiest first (2)
  Cart.add  (contract 12.5%, GazeCRAP 14.7)
    1. src/shop.py:20  changes n
       crash only: breaking it crashes a test, but fails no assertion
       missed:     `n` one higher
       crashes:    tests/test_shop.py::test_pay
       extend:     tests/test_shop.py::test_pay
       lacks:      assert on n after the call
    2. src/shop.py:13  changes self.items
       partial:    1 of its 4 parts is checked
       missed:     `tax` one lower
       missed:     item 2 one higher
       unknown:    line 13 (`lock`): no probe can break a lock
       too weak:   tests/test_shop.py:4
       via:        Cart._put
       extend:     tests/test_shop.py::test_add
       lacks:      assert on self.items after the call
"""
    )


def test_one_function_does_not_crowd_the_others_out_of_a_short_list():
    wide = function(*(effect(UNCHECKED, target=f"f{n}") for n in range(9)), name="wide")
    shown = text(report(wide, function(effect(UNCHECKED), name="small", complexity=1)))
    assert "(5 of 10)" in shown
    assert "  small  (contract" in shown


def test_a_function_that_no_test_runs_is_called_untested():
    shown = text(report(function(effect(NOT_RUN), complexity=1, lines=(0, 2))), verbose=True)
    assert "GazeCRAP 2.0, untested" in shown
    assert "not run:    no test runs this function" in shown


def test_a_large_project_is_cut_short_and_says_how_to_see_the_rest():
    lines = text(MANY).splitlines()
    assert len(lines) <= 50
    assert max(map(len, lines)) <= 80
    assert lines[-1].startswith("35 more gaps: --top N")


def test_top_0_shows_every_gap():
    assert text(MANY, top=0).count("extend:") == 40
    assert "more gap" not in text(MANY, top=0)


def test_an_unknown_effect_is_listed_with_its_reason():
    assert "unknown:    no probe can break a lock" in text(report(function(effect(UNKNOWN))))


def test_no_gaps_is_claimed_only_when_something_was_measured():
    assert "No gaps" in text(report(function(effect(CHECKED))))
    for result in (report(), report(function()), report(function(effect(CHECKED), probed=False))):
        assert "No gaps" not in text(result, verbose=True)
        assert "Contract coverage    n/a" in text(result)


def test_verbose_shows_the_signals_and_the_proof():
    shown = text(report(function(effect(replace(CHECKED, by_crash=True)))), verbose=True)
    for proof in ("+8 visibility", "inside an assertion", CHECKED.probe, CHECKED.assertion):
        assert proof in shown


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("[bold]:smile:[/]", "[bold]:smile:[/]"),
        ("größe", "größe"),
        ("a\x1b[2Jb", r"a\x1b[2Jb"),
        ("a\rb\x9b\u202e", r"a\rb\x9b\u202e"),
    ],
)
def test_the_users_text_stays_text(given, shown):
    sites = (
        replace(UNCHECKED, reached_by=(given,)),
        replace(UNKNOWN, reason=given),
        replace(CHECKED, checked_by=(given,), assertion=given, probe=given),
    )
    note = Diagnostic("code", given, given, unmeasured=True)
    finding = function(*(effect(s, target=given) for s in sites), name=given, file=given)
    result = report(finding, diagnostics=(note,), max_crapload=0)
    output = render_check(CheckSheet(result), top=0, verbose=True) + render_diagnostics(
        [note], everything=True
    )
    assert f"extend:     {shown}\n" in output
    assert given == shown or given not in output
    assert click.unstyle(output).replace("\n", "").isprintable()


def test_notes_are_cut_short_but_warnings_never():
    notes = [Diagnostic("skipped", f"note {n}") for n in range(8)]
    notes.append(Diagnostic("syntax-error", "bad\nfix it", "a.py", 3, unmeasured=True))
    lines = click.unstyle(render_diagnostics(notes, everything=False)).splitlines()
    assert lines[:2] == ["gaze: warning: a.py:3: bad [syntax-error]", "  fix it"]
    assert lines[-1] == "gaze: note: 3 more; -v shows them all"
    assert "note 7" in render_diagnostics(notes, everything=True)
