"""Gives each effect site a bit, and turns masks of bits back into credits."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaze.languages.python.inference.values import FLAG_COUNT, UNWRAPPED
from gaze.model.code import Function
from gaze.model.inference import Credit, FunctionRef
from gaze.model.taxonomy import EffectType as Type

DIRECT, THROUGH_CALLEE, THROUGH_UNWRAPPING, SUMMARISED = 90, 70, 55, 30

_RESULTS = frozenset(
    {
        *(Type.RETURN_VALUE, Type.DEFERRED_RETURN_MUTATION),
        *(Type.GENERATOR_YIELD, Type.ASYNC_GENERATOR_YIELD),
    }
)
# No value shows that a lock was held or that a clock was read.
_UNOBSERVABLE = frozenset({Type.MUTEX_OP, Type.WAIT_GROUP_OP, Type.TIME_DEPENDENCY, Type.PANIC})

EffectKey = tuple[FunctionRef, int]


class Site(NamedTuple):
    effect: EffectKey
    line: int
    type: Type


class Bits(NamedTuple):
    """The sites of one statement, by the way in which they show."""

    result: int = 0
    error: int = 0
    action: int = 0
    recovery: int = 0


NO_BITS = Bits()


class Sites:
    def __init__(self, functions: Sequence[Function]) -> None:
        self.defined_at = {(f.file, f.line): FunctionRef(f.file, f.name) for f in functions}
        self._at: defaultdict[tuple[str, int, int], list[Site]] = defaultdict(list)
        self.results = 0
        """The bits that stand for what is returned or yielded."""
        self._groups: dict[tuple[Site, ...], int] = {}
        self._by_bit: list[Site | dict[EffectKey, Credit]] = []
        self._credits: dict[tuple[int, frozenset[FunctionRef]], tuple[Credit, ...]] = {}
        self._interned: dict[Credit, Credit] = {}
        for function in functions:
            owner = self.defined_at[function.file, function.line]
            for index, effect in enumerate(function.effects):
                for site in effect.sites if effect.type not in _UNOBSERVABLE else ():
                    found = Site((owner, index), site.line, effect.type)
                    self._at[function.file, site.line, site.column].append(found)

    def of(self, file: str, statement: ast.stmt) -> Sequence[Site]:
        return self._at.get((file, statement.lineno, statement.col_offset + 1), ())

    def allot(self, file: str, statement: ast.stmt) -> Bits:
        """Bits go only to statements that run, which keeps the masks short."""
        masks = [0, 0, 0, 0]
        for site in self.of(file, statement):
            way = {Type.ERROR_RETURN: 1, Type.RECOVER_BEHAVIOR: 3}.get(site.type, 2)
            masks[0 if site.type in _RESULTS else way] |= self._bit(site)
        self.results |= masks[0]
        return Bits(*masks) if any(masks) else NO_BITS

    def allot_group(self, sites: Sequence[Site]) -> int:
        """One bit for all the sites of a summarised call."""
        group = tuple(sites)
        if group not in self._groups:
            grouped = _lines_by_effect(sites).items()
            credits = {key: self._credit(key, lines, SUMMARISED) for key, lines in grouped}
            self._groups[group] = self._bit(credits)
        return self._groups[group]

    def credits(self, mask: int, targets: frozenset[FunctionRef]) -> tuple[Credit, ...]:
        if (mask, targets) not in self._credits:
            self._credits[mask, targets] = self._decode(mask, targets)
        return self._credits[mask, targets]

    def _decode(self, mask: int, targets: frozenset[FunctionRef]) -> tuple[Credit, ...]:
        credits: dict[EffectKey, Credit] = {}
        sites = []
        for entry in self._entries(mask):
            if isinstance(entry, dict):
                credits.update(entry)
            else:
                sites.append(entry)
        ceiling = THROUGH_UNWRAPPING if mask & UNWRAPPED else DIRECT
        for key, lines in _lines_by_effect(sites).items():
            confidence = min(ceiling, DIRECT if key[0] in targets else THROUGH_CALLEE)
            lines.update(credits[key].lines if key in credits else ())
            credits[key] = self._credit(key, lines, confidence)
        return tuple(credits.values())

    def _entries(self, mask: int) -> Iterator[Site | dict[EffectKey, Credit]]:
        mask >>= FLAG_COUNT
        while mask:
            position = mask.bit_length() - 1
            mask ^= 1 << position
            yield self._by_bit[position]

    def _bit(self, entry: Site | dict[EffectKey, Credit]) -> int:
        self._by_bit.append(entry)
        return 1 << (len(self._by_bit) - 1 + FLAG_COUNT)

    def _credit(self, key: EffectKey, lines: set[int], confidence: int) -> Credit:
        credit = Credit(*key, tuple(sorted(lines)), confidence)
        return self._interned.setdefault(credit, credit)


def unprobed_sites(functions: Sequence[Function]) -> set[tuple[EffectKey, int]]:
    """The effect and line of each site that inference alone can credit."""
    return {
        ((FunctionRef(function.file, function.name), index), site.line)
        for function in functions
        for index, effect in enumerate(function.effects)
        for site in effect.sites
        if not all(part.breaks for part in site.parts) and effect.type not in _UNOBSERVABLE
    }


def _lines_by_effect(sites: Sequence[Site]) -> dict[EffectKey, set[int]]:
    lines: dict[EffectKey, set[int]] = {}
    for site in sites:
        lines.setdefault(site.effect, set()).add(site.line)
    return lines
