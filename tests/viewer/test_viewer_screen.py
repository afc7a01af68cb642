"""What the viewer draws, and what its keys do, on an 80 by 24 screen."""

import asyncio

from findings import CHECKED, FIX, NOT_RUN, SHALLOW, UNCHECKED, effect, function, report
from msgspec import convert, to_builtins

from gaze.model.code import Analysis
from gaze.model.mutation_report import MutantReport
from gaze.model.scope import WHOLE
from gaze.model.settings import Gates
from gaze.model.taxonomy import Status
from gaze.report.request import sheet_of
from gaze.report.viewer.app import Viewer
from gaze.report.viewer.listing import list_analysis, list_sheet
from gaze.score.mutation import build_mutation_report

FUNCTIONS = [
    function(effect(CHECKED), name="total"),
    function(name="wait"),
    function(effect(CHECKED, NOT_RUN), name="pay"),
    function(effect(UNCHECKED), name="queue"),
]
CHECK = report(*FUNCTIONS)
MARKUP, SPELT_OUT = "[b]x[/]\x1b[2J\u202e:smile:", r"[b]x[/]\x1b[2J\u202e:smile:"


def mutant(status, name, added="+    return a - b\n"):
    return MutantReport(
        id=f"id-{name}",
        language="python",
        file="shop.py",
        line=2,
        function=name,
        operator="arithmetic",
        description="replaces `+` with `-`",
        status=status,
        killed_by="test_shop.py::test_add" if status is Status.KILLED else None,
        reason=None,
        diff=f"--- a/shop.py\n+++ b/shop.py\n@@ -2 +2 @@\n-    return a + b\n{added}",
    )


def listed(result):
    return list_sheet(sheet_of(result))


def mutation(*mutants):
    return build_mutation_report(mutants, (), Gates(), WHOLE)


def screens(listing, *steps, size=(80, 24)):
    """The lines of the screen at first, and after each step's keys."""

    def lines(viewer):
        strips = viewer.screen._compositor.render_strips()
        return [" ".join(strip.text.split()).rstrip(" ▁▂▃▄▅▆▇") for strip in strips]

    async def drive():
        viewer = Viewer(listing)
        async with viewer.run_test(size=size) as pilot:
            shown = []
            for keys in ("", *steps):
                await pilot.press(*keys.split())
                await pilot.pause()
                shown.append(lines(viewer))
            return shown

    return asyncio.run(drive())


def selected(screen):
    (line,) = (line for line in screen if line.startswith("> "))
    return line


def test_gaps_come_first_and_each_effect_shows_its_verdict_in_words():
    first, second, last, top = screens(listed(CHECK), "j", "G k", "g up", size=(80, 40))
    assert first[4:8] == [
        "> unchecked contractual queue changes self.items",
        "partial 1/2 contractual pay changes self.items",
        "checked contractual total changes self.items",
        "no effects wait",
    ]
    assert "to check it assert on self.items after the call" in first
    assert "extend tests/test_shop.py::test_add" in first
    assert "label contractual, confidence 83" in first
    assert "line 14 not run: no test reaches it" in second
    assert "probe one higher" in last
    assert "caught by tests/test_shop.py::test_total" in last
    assert last[-1].startswith("3/4 ")
    assert top == first


def test_a_gap_shows_its_parts_and_its_proved_fix():
    result = report(function(effect({"number": CHECKED, "tax": SHALLOW})))
    listing = list_sheet(sheet_of(result, {result.functions[0].effects[0].id: FIX}))
    _, opened = screens(listing, "enter", size=(80, 40))
    assert "missed `tax` one lower" in opened
    assert "part `number`: checked" in opened
    start = opened.index("proved fix") + 1
    assert opened[start : start + 3] == [
        "tests/test_shop.py:4",
        "assert cart.items",
        "+ assert cart.tag == '<img src=x>'",
    ]


def test_the_filter_takes_every_key_as_text_until_enter_and_escape_clears_it():
    steps = "slash q u e u", "j", "backspace enter j", "escape"
    first, typed, nothing, kept, cleared = screens(listed(CHECK), *steps)
    assert "queue" in selected(typed)
    assert typed[-1].startswith("1/1 of 4 ")
    assert "Nothing matches. Esc shows everything." in nothing
    assert kept[-2] == "/queu"
    assert kept[-1].startswith("1/1 of 4 q quit")
    assert cleared == first


def test_a_status_in_the_filter_is_matched_whole_and_words_anywhere():
    listing = listed(CHECK)

    def found(query):
        return [row.function for row in listing.matching(query)]

    assert found("checked") == ["total"]
    assert found("no_effects Unchecked") == found("unchecked no effects") == ["queue", "wait"]
    assert found("partial PAY shop.py:14") == ["pay"]
    assert found("test_add") == ["queue"]
    assert found("(.*") == []


def test_survivors_come_first_and_a_long_diff_can_be_read_to_its_end():
    long = "".join(f"+    step({number})\n" for number in range(40))
    listing = listed(mutation(mutant(Status.KILLED, "add"), mutant(Status.SURVIVED, "sub", long)))
    first, opened, end, killed = screens(listing, "enter", "G", "space down")
    assert first[0] == "Mutation score 50.00% (1 killed, 1 survived)"
    assert selected(first) == "> survived arithmetic sub replaces `+` with `-`"
    assert "+ step(12)" in opened
    assert "+ step(12)" not in first
    assert "+ step(39)" in end
    assert {"killed by test_shop.py::test_add", "- return a + b", "+ return a - b"} <= set(killed)


def test_the_cursor_stays_on_the_screen_in_a_long_list():
    listing = listed(mutation(*(mutant(Status.KILLED, f"f{n:03}") for n in range(500))))
    _, page, end = screens(listing, "pagedown pagedown", "G")
    assert " f010 " < selected(page).partition("arithmetic")[2] < " f030 "
    assert " f499 " in selected(end)


def test_markup_and_escape_sequences_stay_text():
    def marked(value):
        if isinstance(value, dict):
            return {
                key: mark(each) if key in texts else marked(each) for key, each in value.items()
            }
        return [marked(each) for each in value] if isinstance(value, list | tuple) else value

    def mark(value):
        return [MARKUP] if isinstance(value, list | tuple) else MARKUP

    texts = {"file", "name", "function", "description", "hint", "id", "signature", "operator"}
    texts |= {"reason", "probe", "checked_by", "assertion", "killed_by", "test_to_extend"}
    check = report(FUNCTIONS[0])
    mutants = mutation(mutant(Status.KILLED, "add"))
    analysis = Analysis([FUNCTIONS[0].function], [])
    check, mutants, analysis = (
        convert(marked(to_builtins(each)), type(each)) for each in (check, mutants, analysis)
    )
    in_source = mutation(mutant(Status.KILLED, "add", f"+{MARKUP}\n"))
    for listing in (
        *map(listed, (check, mutants, in_source)),
        list_analysis(analysis, classify=True),
    ):
        listing.heading.append(MARKUP)
        (screen,) = screens(listing, size=(200, 50))
        assert all(line.isprintable() for line in screen)
        assert "".join(screen).count(SPELT_OUT) > 1
        assert "".join(screen).count(":smile:") == "".join(screen).count(SPELT_OUT)
