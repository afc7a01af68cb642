"""The comparison as pure functions, over seeded random projects."""

import random

import pytest
from findings import CHECKED, UNCHECKED, effect, report
from findings import function as finding
from msgspec import structs

from gaze.model.baseline import Contract, Entry
from gaze.model.report import FunctionReport
from gaze.model.settings import BaselineSettings
from gaze.model.taxonomy import Evidence
from gaze.score.comparison import compare, removed
from gaze.score.entries import entry_of
from gaze.score.pairing import in_our_terms, pair_up

SEEDS = range(200)


def function(file="a.py", name="f", crap=2.0, **fields):
    blank = dict.fromkeys(FunctionReport.__struct_fields__) | {"effects": (), "complexity": 1}
    return FunctionReport(
        **blank | {"file": file, "name": name, "crap": crap, "digest": ""} | fields
    )


def random_project(chance, bodies=10**9):
    names = [(f"p/{file}.py", name) for file in "abcd" for name in ("f", "g", "A.f", "B.f", "f#2")]
    return [
        function(*name, float(chance.randint(1, 20)), digest=str(chance.randrange(bodies)))
        for name in chance.sample(names, chance.randint(1, len(names)))
    ]


def statuses(before, now):
    old, new = ([entry_of(f, Evidence.PROVED) for f in side] for side in (before, now))
    entries = {position: old[found] for position, found in pair_up(old, new).items()}
    return [
        compare(each, entries.get(position), Evidence.PROVED, BaselineSettings()).status
        for position, each in enumerate(now)
    ]


def relocated(chance, functions):
    change = chance.choice(
        [
            lambda f: {"file": f.file.replace("p/", "q/")},
            lambda f: {"file": f.file.replace(".py", "_new.py")},
            lambda f: {"name": "new_" + f.name},
        ]
    )
    return [structs.replace(f, **change(f)) for f in chance.sample(functions, len(functions))]


def test_a_project_is_unchanged_against_itself_even_with_equal_bodies():
    for seed in SEEDS:
        project = random_project(random.Random(seed), bodies=2)
        assert set(statuses(project, project[::-1])) == {"unchanged"}, seed


def test_moves_and_renames_change_nothing_and_hide_nothing():
    for seed in SEEDS:
        chance = random.Random(seed)
        before = random_project(chance)
        first, *rest = relocated(chance, before)
        assert set(statuses(before, [first, *rest])) == {"unchanged"}, seed
        worse = structs.replace(first, crap=first.crap + 1)
        assert statuses(before, [worse, *rest]) == ["regression"] + ["unchanged"] * len(rest), seed


def test_a_regression_does_not_escape_among_equal_bodies():
    for seed in SEEDS:
        chance = random.Random(seed)
        before = random_project(chance, bodies=2)
        first, *rest = relocated(chance, before)
        worse = structs.replace(first, crap=first.crap + 1)
        assert statuses(before, [worse, *rest])[0] == "regression", seed


def test_a_function_that_is_edited_as_its_file_moves_is_followed():
    for seed in SEEDS:
        before = random_project(random.Random(seed))
        first, *rest = (structs.replace(f, file=f.file + "x") for f in before)
        worse = structs.replace(first, crap=first.crap + 1, digest="edited")
        assert statuses(before, [worse, *rest])[0] == "regression", seed


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [
        (1.7, 2.2, "unchanged"),
        (1.7, 2.21, "regression"),
        (2.2, 1.7, "unchanged"),
        (2.21, 1.7, "improvement"),
        (None, 30.0, "new"),
        (None, 30.01, "new_violation"),
    ],
)
def test_the_limits_themselves_pass(before, now, status):
    assert statuses([function(crap=before)], [function(crap=now)]) == [status]


def test_gaze_crap_is_compared_only_with_its_own_kind():
    entry = Entry(file="a.py", function="f", crap=2, proved=Contract(2, {"ReturnValue": 100}))
    now = function(gaze_crap=6.0)
    assert compare(now, entry, Evidence.INFERRED, BaselineSettings()).status == "unchanged"
    proved = compare(now, entry, Evidence.PROVED, BaselineSettings())
    assert (proved.status, proved.gaze_crap_delta) == ("regression", 4)


def test_foreign_paths_and_names_become_ours():
    names = ["Box.size", "Box.size.setter", "outer.inner"]
    ours = [Entry(file="src/p/a.py", function=name) for name in names]
    for path in ("a.py", "/home/ci/work/src/p/a.py", r"C:\work\src\p\a.py"):
        theirs = [Entry(file=path, function=name) for name in ("Box.size", "Box.size", "inner")]
        assert in_our_terms(theirs, ours) == ours


def test_a_function_is_not_compared_with_a_foreign_overload_stub():
    theirs = [Entry(file="a.py", function="get", crap=crap) for crap in (1, 1, 8)]
    ours = [Entry(file="a.py", function="get")]
    assert pair_up(in_our_terms(theirs, ours), ours) == {0: 2}


def test_a_new_function_above_the_limit_says_why_it_fails():
    delta = compare(function(crap=42.0, complexity=6), None, Evidence.PROVED, BaselineSettings())
    assert delta.causes == ("new, with complexity 6 and CRAP above 30",)


def test_a_lost_check_is_stored_by_type_and_target_and_is_a_regression():
    before, now = (
        report(finding(effect(verdict), complexity=1, lines=(1, 1))).functions[0]
        for verdict in (CHECKED, UNCHECKED)
    )
    entry = entry_of(before, Evidence.PROVED)
    assert entry.proved.effects == {"ReceiverMutation self.items": 100}
    delta = compare(now, entry, Evidence.PROVED, BaselineSettings(epsilon=9))
    assert delta.status == "regression"
    assert "no longer checked: it changes self.items" in delta.causes


def scored(shares, **fields):
    """A function with a changed attribute for each share."""
    [whole] = report(finding(effect(CHECKED), complexity=1, lines=(1, 1))).functions
    effects = (structs.replace(whole.effects[0], target=t, coverage=n) for t, n in shares.items())
    return structs.replace(whole, effects=tuple(effects), **fields)


@pytest.mark.parametrize(
    ("shares", "status"),
    [
        ({"a": 100, "b": 66.67}, "unchanged"),
        ({"a": 100, "b": 33.33}, "regression"),
        ({"a": 100}, "unchanged"),
        ({"a": 100, "b": 66.67, "new": 0}, "unchanged"),
        ({"x": 66.67, "y": 100}, "unchanged"),
        ({"x": 66.67, "y": 0}, "regression"),
    ],
)
def test_one_lost_part_shows_though_the_function_and_its_targets_are_renamed(shares, status):
    before = scored({"a": 100, "b": 66.67}, name="old", digest="1")
    now = scored(shares, name="old" if len(shares) == 1 else "new", digest="2")
    assert statuses([before], [now]) == [status]


def test_a_removed_function_keeps_its_scores():
    entry = entry_of(function(crap=3.0, gaze_crap=4.0), Evidence.PROVED)
    delta = removed(entry, Evidence.PROVED)
    assert (delta.status, delta.baseline_crap, delta.baseline_gaze_crap) == ("removed", 3.0, 4.0)
