import click
import pytest
from findings import CHECKED, NOT_RUN, UNCHECKED, UNKNOWN, effect, function, report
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
  1. src/shop.py:13  Cart.add changes self.items  (GazeCRAP 16.0)
     unchecked:  it runs, but no test notices when it is broken
     elsewhere:  not run at line 14
     extend:     tests/test_shop.py::test_add
     lacks:      assert on self.items after the call
"""
        in shown
    )
    words = " ".join(shown.split())
    assert "1 simple but underspecified (Q3)" in words
    assert "9.7 16.0 add assertions src/shop.py:7 Cart.add" in words
    assert shown.endswith("Gate FAILED: contract coverage 50% is below the minimum of 80%\n")


def test_a_large_project_fits_a_screen_and_says_how_to_see_the_rest():
    lines = text(MANY).splitlines()
    assert len(lines) <= 40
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
