"""Breaks a target, and sees which conditions notice."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaze.fix.python.choice import Need
from gaze.fix.python.conditions import Condition
from gaze.fix.python.observer import Observer, Sighting, Station
from gaze.fix.python.reading import Cases, function_name
from gaze.fix.writer import Target
from gaze.model.code import Edit

_FIRST_TRIED, _GOOD_ENOUGH, _COST_OF_RANK, _MOST_RANKS = 3, 2.2, 0.25, 6

_TOO_LONG = "what it changes is too long to write into a test"
_CRASHES = "broken, it crashes its tests before an assertion could look; test it directly"
UNSEEN = "its tests can see no steady value that it changes, by any public name"
_PARTLY_SEEN = "no short assertion notices every wrong value; test it directly"


@dataclass
class Search:
    observer: Observer
    station: Station

    def need_of(self, target: Target, cases: Cases) -> Need | str:
        """Or the reason why no condition will do."""
        names = self.station.variant.reach.names
        ranks = {function_name(names[runs[0]]): rank for rank, runs in enumerate(cases)}
        sightings: dict[Edit, Sighting] = {}
        found: Need | str = UNSEEN
        for some in filter(None, (cases[:_FIRST_TRIED], cases[_FIRST_TRIED:])):
            found = self._tried(target, sorted(test for runs in some for test in runs), sightings)
            if isinstance(found, Need):
                found.distance = {
                    each: _COST_OF_RANK
                    * min(_MOST_RANKS, ranks.get(each.point.routine.node.name, 1))
                    for catchers in found.catchers
                    for each in catchers
                }
                if not (best := found.best()):
                    found = _PARTLY_SEEN
                elif len(best) == 1 and best[0].cost <= _GOOD_ENOUGH:
                    break
        return found

    def _tried(
        self, target: Target, tests: Sequence[int], sightings: dict[Edit, Sighting]
    ) -> Need | str:
        def seen(fault: Edit) -> Sighting:
            new = self.observer.under(self.station, fault, tests)
            old = sightings.get(fault, new)
            merged = old.failed | new.failed, old.crashed | new.crashed
            sightings[fault] = Sighting(*merged, old.is_noticed or new.is_noticed)
            return sightings[fault]

        breaks = target.part.breaks if target.part else None
        first = seen(target.faults[0])
        if catchers := _writable(first.failed):
            later = (each for each in map(seen, target.faults[1:]) if not each.is_noticed)
            return Need([catchers, *(_writable(each.failed | each.crashed) for each in later)])
        if first.failed:
            return _TOO_LONG
        # No near miss is made of None, of an empty value, or of one that differs in each run.
        may_do = breaks and (breaks.is_pinned_by_crash or not first.is_noticed)
        blunt = breaks.blunt if breaks and may_do else []
        if blunt and (catchers := _writable(seen(blunt[0].edit).failed)):
            return Need([catchers], not first.is_noticed)
        return _CRASHES if first.is_noticed else UNSEEN


def _writable(conditions: set[Condition]) -> set[Condition]:
    return {each for each in conditions if each.relation != "long"}
