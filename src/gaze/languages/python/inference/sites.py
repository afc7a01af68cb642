"""Gives each effect site a bit, and turns masks of bits back into credits."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gaze.languages.python.inference.values import FLAG_COUNT, UNWRAPPED
from gaze.languages.python.source import statement_lines
from gaze.model.code import Function, Part, Span, Strictness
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

_WORDED = frozenset(
    {
        *(Type.STDOUT_WRITE, Type.STDERR_WRITE, Type.LOG_WRITE, Type.SENTINEL_ERROR),
        *(Type.WRITER_OUTPUT, Type.STREAM_OUTPUT, Type.HTTP_RESPONSE_WRITE),
    }
)
_POSITIONS = ("lineno", "col_offset", "end_lineno", "end_col_offset")
_CLASSES = frozenset({Type.ERROR_RETURN, Type.ERROR_SIGNAL})

Shown = tuple[int, ...]
"""For each `Strictness`, what an assertion pins at least so far."""
EffectKey = tuple[FunctionRef, int]


class Site(NamedTuple):
    effect: EffectKey
    line: int
    type: Type
    parts: tuple["SitePart", ...] = ()
    is_raise: bool = False


class SitePart(NamedTuple):
    name: str
    needs: Strictness
    origin: tuple[str, Span] | None
    """The file and place of its own expression."""


class Bits(NamedTuple):
    """The sites of one statement, by the way in which they show."""

    result: int = 0
    error: int = 0
    action: int = 0
    recovery: int = 0


NO_BITS = Bits()

_Entry = Site | dict[EffectKey, Credit] | None
"""What a bit stands for: a site, a summarised call, or a marked expression."""


class Sites:
    def __init__(self, functions: Sequence[Function]) -> None:
        self.defined_at = {(f.file, f.line): FunctionRef(f.file, f.name) for f in functions}
        self._at: defaultdict[tuple[str, int, int], list[Site]] = defaultdict(list)
        self.results = 0
        """The bits that stand for what is returned or yielded."""
        self._groups: dict[tuple[Site, ...], int] = {}
        self.marked: dict[ast.AST, int] = {}
        """The bit of each expression that gives one part of a site."""
        self._origins: defaultdict[tuple[str, int], set[Span]] = defaultdict(set)
        self._origin_bits: dict[tuple[str, Span], int] = {}
        self._by_bit: list[_Entry] = []
        self._credits: dict[tuple[Shown, frozenset[FunctionRef]], tuple[Credit, ...]] = {}
        self._interned: dict[Credit, Credit] = {}
        for function in functions:
            owner = self.defined_at[function.file, function.line]
            for index, effect in enumerate(function.effects):
                for site in effect.sites if effect.type not in _UNOBSERVABLE else ():
                    parts = tuple(
                        SitePart(
                            part.name,
                            _needs(part, effect.type, bool(site.via)),
                            part.origin and (function.file, part.origin),
                        )
                        for part in site.parts
                    )
                    for span in filter(None, (part.origin for part in site.parts)):
                        self._origins[function.file, span[0]].add(span)
                    is_raise = effect.type is Type.ERROR_RETURN and not site.via
                    found = Site((owner, index), site.line, effect.type, parts, is_raise)
                    self._at[function.file, site.line, site.column].append(found)

    def of(self, file: str, statement: ast.stmt) -> Sequence[Site]:
        return self._at.get((file, statement.lineno, statement.col_offset + 1), ())

    def allot(self, file: str, statement: ast.stmt) -> Bits:
        """Bits go only to statements that run, which keeps the masks short."""
        masks = [0, 0, 0, 0]
        for site in self.of(file, statement):
            is_raised = site.is_raise and isinstance(statement, ast.Raise)
            way = 1 if is_raised else 3 if site.type is Type.RECOVER_BEHAVIOR else 2
            masks[0 if site.type in _RESULTS else way] |= self._bit(site)
        self.results |= masks[0]
        self._mark(file, statement)
        return Bits(*masks) if any(masks) else NO_BITS

    def _mark(self, file: str, statement: ast.stmt) -> None:
        first, last = statement_lines(statement)
        spans = {s for line in range(first, last + 1) for s in self._origins.get((file, line), ())}
        for node in ast.walk(statement) if spans else ():
            span: Any = tuple(getattr(node, name, None) for name in _POSITIONS)
            if span in spans and isinstance(node, ast.expr) and node not in self.marked:
                self.marked[node] = self._origin_bits[file, span] = self._bit(None)

    def allot_group(self, sites: Sequence[Site]) -> int:
        """One bit for all the sites of a summarised call."""
        group = tuple(sites)
        if group not in self._groups:
            grouped = _lines_by_effect(sites).items()
            credits = {key: self._credit(key, lines, SUMMARISED) for key, lines in grouped}
            self._groups[group] = self._bit(credits)
        return self._groups[group]

    def credits(self, shown: Shown, targets: frozenset[FunctionRef]) -> tuple[Credit, ...]:
        if (shown, targets) not in self._credits:
            self._credits[shown, targets] = self._decode(shown, targets)
        return self._credits[shown, targets]

    def _decode(self, shown: Shown, targets: frozenset[FunctionRef]) -> tuple[Credit, ...]:
        credits: dict[Credit, None] = {}
        lines: defaultdict[tuple[EffectKey, bool, frozenset[str] | None], set[int]] = defaultdict(
            set
        )
        for bit, entry in self._entries(shown[Strictness.TYPE]):
            if isinstance(entry, dict):
                # That a callee may have run is no reason to think that its values are pinned.
                is_firm = bool(bit & shown[Strictness.VALUE])
                for (function, _), credit in entry.items():
                    is_pinned = is_firm and function in targets
                    credits[self._firm(credit) if is_pinned else credit] = None
            elif entry:
                pinned = frozenset(
                    part.name for part in entry.parts if self._is_pinned(part, bit, shown)
                )
                is_whole = len(pinned) == len(entry.parts)
                lines[entry.effect, not is_whole, None].add(entry.line)
                if pinned and not is_whole:
                    lines[entry.effect, False, pinned].add(entry.line)
        ceiling = THROUGH_UNWRAPPING if shown[Strictness.TYPE] & UNWRAPPED else DIRECT
        for (key, is_shallow, parts), found in lines.items():
            confidence = min(ceiling, DIRECT if key[0] in targets else THROUGH_CALLEE)
            credits[self._credit(key, found, confidence, is_shallow, parts)] = None
        return tuple(credits)

    def _is_pinned(self, part: SitePart, site_bit: int, shown: Shown) -> bool:
        bit = self._origin_bits.get(part.origin, 0) if part.origin else site_bit
        return bool(bit & shown[part.needs])

    def _firm(self, credit: Credit) -> Credit:
        return self._credit((credit.function, credit.effect), {*credit.lines}, SUMMARISED, False)

    def _entries(self, mask: int) -> Iterator[tuple[int, _Entry]]:
        mask >>= FLAG_COUNT
        while mask:
            position = mask.bit_length() - 1
            mask ^= 1 << position
            yield 1 << (position + FLAG_COUNT), self._by_bit[position]

    def _bit(self, entry: _Entry) -> int:
        self._by_bit.append(entry)
        return 1 << (len(self._by_bit) - 1 + FLAG_COUNT)

    def _credit(
        self,
        key: EffectKey,
        lines: set[int],
        confidence: int,
        is_shallow: bool = True,
        parts: frozenset[str] | None = None,
    ) -> Credit:
        credit = Credit(*key, tuple(sorted(lines)), confidence, is_shallow, parts)
        return self._interned.setdefault(credit, credit)


def _needs(part: Part, kind: Type, is_delegated: bool) -> Strictness:
    if part.needs is not None:
        return part.needs
    if kind in _WORDED:
        return Strictness.TEXT
    # A call that is there to raise can only be skipped.
    is_valued = kind is not Type.ERROR_RETURN if is_delegated else kind in _CLASSES
    return Strictness.VALUE if is_valued else Strictness.SHAPE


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
