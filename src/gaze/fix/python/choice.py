"""Picks the few conditions that catch the most faults, and read best."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from gaze.fix.python.conditions import Condition

_MOST_FOR_ONE_TARGET = 2
# What any assertion costs the reader, beside how far-fetched it is.
_BASE_COST, _SHARED_GAIN = 2.0, 0.35


@dataclass(eq=False)
class Need:
    """What it takes to close one target: a condition from each set."""

    catchers: list[set[Condition]]
    is_of_blunt_break: bool = False
    """That closes the gap only if the value is None or empty, or differs in each run."""
    distance: Mapping[Condition, float] = field(default_factory=dict)
    """How little each one's test has to do with the target."""

    def cost(self, condition: Condition) -> float:
        return condition.cost + self.distance.get(condition, 0)

    def best(self, barred: Collection[Condition] = ()) -> list[Condition]:
        """One that catches all, or else two that do between them. Substrings do not add up."""
        left, found = [each.difference(barred) for each in self.catchers], list[Condition]()
        while left and len(found) < _MOST_FOR_ONE_TARGET:
            usable = (c for c in left[0] if c.relation != "in" or self.is_met_by([c]))
            order = {c: (sum(c not in each for each in left), self.cost(c), key(c)) for c in usable}
            if not order:
                return []
            found.append(min(order, key=order.__getitem__))
            left = [each for each in left if found[-1] not in each]
        return [] if left else found

    def is_met_by(self, conditions: Collection[Condition]) -> bool:
        return all(not each.isdisjoint(conditions) for each in self.catchers)


def key(condition: Condition) -> tuple[object, ...]:
    """An order that is the same in every run."""
    statement = condition.point.statement
    place = condition.point.routine.source.file, statement.end_lineno, -statement.col_offset
    return *place, condition.cost, condition.source


def choose(needs: Collection[Need]) -> list[Condition]:
    """In the order of their places."""
    sufficient: dict[Condition, list[Need]] = defaultdict(list)
    for need in needs:
        for condition in set.intersection(*need.catchers):
            sufficient[condition].append(need)
    chosen: list[Condition] = []
    barred: set[Condition] = set()
    open_ = set(needs)

    def price(condition: Condition) -> tuple[object, ...]:
        costs = [need.cost(condition) for need in sufficient[condition] if need in open_]
        return (_BASE_COST + min(costs)) / len(costs) ** _SHARED_GAIN, key(condition)

    def take(condition: Condition) -> None:
        chosen.append(condition)
        open_.difference_update([need for need in open_ if need.is_met_by(chosen)])
        # A table is widened only once, and a statement expects only one class.
        point = condition.point
        every = (each for need in needs for some in need.catchers for each in some)
        if condition.column:
            barred.update(c for c in every if c.column and c.point.routine is point.routine)
        elif condition.is_narrowing:
            barred.update(c for c in every if c.is_narrowing and c.point is point)

    while useful := [c for c, met in sufficient.items() if c not in barred and open_ & {*met}]:
        take(min(useful, key=price))
    for need in needs:
        for condition in need.best(barred) if need in open_ else ():
            if condition not in (*chosen, *barred):
                take(condition)
    met = [need for need in needs if need not in open_]
    for condition in sorted(chosen, key=lambda each: -each.cost):
        others = {each for each in chosen if each is not condition}
        if all(need.is_met_by(others) for need in met):
            chosen.remove(condition)
    return sorted(chosen, key=key)
