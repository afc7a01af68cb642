from findings import CHECKED, NOT_RUN, UNCHECKED, effect, function, report

from gaze.model.errors import Diagnostic
from gaze.score.actions import recommended_actions
from gaze.score.notes import with_notes


def test_actions_go_from_the_cheapest_fix_and_then_from_the_worst_score():
    functions = report(
        function(effect(CHECKED), name="tangled", complexity=20, lines=(9, 9)),
        function(effect(UNCHECKED), name="unasserted", lines=(9, 9)),
        function(effect(NOT_RUN), name="untested", lines=(0, 9)),
        function(effect(NOT_RUN), name="worse", complexity=5, lines=(0, 9)),
        function(effect(CHECKED), name="sound", lines=(9, 9)),
    ).functions
    names = [each.name for each in recommended_actions(functions)]
    assert names == ["worse", "untested", "unasserted", "tangled"]
    assert len(recommended_actions(functions * 9)) == 20


def test_notes_are_added_once_and_in_the_order_of_their_places():
    first, second = (Diagnostic("note", "see this", "a.py", line) for line in (9, 10))
    before = report(function(effect(CHECKED)), diagnostics=(second,))
    assert with_notes(before, [second, first]).diagnostics == (first, second)
