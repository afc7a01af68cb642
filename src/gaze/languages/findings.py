"""What a detector answers, in any language, and how its answers become a function's effects."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gaze.languages.directives import FileDirectives
from gaze.model.code import Breaks, Effect, Part, Site, Span, Strictness
from gaze.model.range import Range
from gaze.model.taxonomy import EffectType


class ValueProbes(NamedTuple):
    """With what inference needs to know of the part, as in `Part`."""

    make: Callable[[], Breaks]
    needs: Strictness | None = None
    origin: Span | None = None


Probes = Callable[[], Breaks] | ValueProbes | str
"""Makes the probes of a part, or says why there are none."""
Parts = Probes | Mapping[str, Probes]
"""By the name of each part, unless the target is the only one."""

RESULT_IS_USED = "its result is used, so skipping the call would break more than this effect"
_UNEDITABLE = "no edit that compiles can break it alone where it stands"
_LONGEST_QUOTE = 40


class Finding(NamedTuple):
    """One site of an effect: what it is, how to check it and how to break it."""

    type: EffectType
    target: str
    description: str
    hint: str
    probes: Parts
    via: str | None = None
    is_command: bool = False
    span: Span | None = None
    """The expression that has the effect."""


class CallRule(NamedTuple):
    """All about the library calls that have one type of effect. `{}` stands for the target."""

    description: str
    hint: str
    calls: Sequence[str] = ()
    """By their full names."""
    no_probe_reason: str | None = None
    has_payload: bool = False
    """It delivers data, which a probe may alter."""
    result_is_unimportant: bool = False
    """It may be skipped even where its result is passed on."""

    def finding(self, kind: EffectType, target: str, probes: Parts) -> Finding:
        description, hint = self.description.format(target), self.hint.format(target)
        return Finding(kind, target, description, hint, self.no_probe_reason or probes)


class FunctionEffects:
    """Pools the findings in one function: an effect for each type and target."""

    def __init__(
        self, directives: FileDirectives, with_probes: bool, lines: Sequence[bytes]
    ) -> None:
        """`lines` are those in whose bytes the parser counts columns."""
        self._lines = lines
        self._directives = directives
        self._with_probes = with_probes
        self._effects: dict[tuple[EffectType, str], Effect] = {}

    def add(self, finding: Finding, line: int, column: int, last_line: int) -> None:
        """Call it while at the statement, since probes draw on what is known there."""
        if self._directives.ignores(line, last_line):
            return
        kind, target, description, hint, probes, via, is_command, span = finding
        new = Effect(kind, target, description, hint, [])
        effect = self._effects.setdefault((kind, target), new)
        effect.is_command |= is_command
        sites = effect.sites
        # A statement is one site, even if it has the effect twice, as a swap does.
        if not sites or (sites[-1].line, sites[-1].column) != (line, column):
            sites.append(
                Site(line, column, last_line, [], via, "" if hint == effect.hint else hint)
            )
        parts = sites[-1].parts
        named = probes if isinstance(probes, Mapping) else {target: probes}
        for name, each in named.items():
            repeats = sum(part.name.partition(" #")[0] == name for part in parts)
            parts.append(self._part(f"{name} #{repeats + 1}" if repeats else name, each))
            own = parts[-1].origin if len(named) > 1 else None
            parts[-1].range = self._range(own or span)

    def _range(self, span: Span | None) -> Range | None:
        if span is None:
            return None
        line, start, end_line, end = span
        return Range(line, self._column(line, start), end_line, self._column(end_line, end))

    def _column(self, line: int, offset: int) -> int:
        before = self._lines[line - 1][:offset].decode(errors="replace")
        return len(before.removeprefix("\ufeff")) + 1

    def _part(self, name: str, probes: Probes) -> Part:
        if isinstance(probes, str):
            return Part(name, no_probe_reason=probes)
        if isinstance(probes, ValueProbes):
            part = self._part(name, probes.make)
            part.needs, part.origin = probes.needs, probes.origin
            return part
        if not self._with_probes:
            return Part(name)
        breaks = probes()
        return Part(name, breaks) if breaks.near_misses else Part(name, None, _UNEDITABLE)

    def in_order(self) -> list[Effect]:
        """By their first sites."""
        return list(self._effects.values())


def shortened(code: str) -> str:
    """Code as a target's name or within a description."""
    return code if len(code) <= _LONGEST_QUOTE else code[: _LONGEST_QUOTE - 3] + "..."
