"""What a detector answers, in any language, and how its answers become a function's effects."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gaze.languages.directives import FileDirectives
from gaze.model.code import Effect, Probe, Site
from gaze.model.taxonomy import EffectType

Probes = Callable[[], list[Probe]] | str
"""Makes the probes of a site, or says why there are none."""

RESULT_IS_USED = "its result is used, so skipping the call would break more than this effect"
_UNEDITABLE = "no edit that compiles can break it alone where it stands"
_LONGEST_QUOTE = 40


class Finding(NamedTuple):
    """One site of an effect: what it is, how to check it and how to break it."""

    type: EffectType
    target: str
    description: str
    hint: str
    probes: Probes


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

    def finding(self, kind: EffectType, target: str, probes: Probes) -> Finding:
        description, hint = self.description.format(target), self.hint.format(target)
        return Finding(kind, target, description, hint, self.no_probe_reason or probes)


class FunctionEffects:
    """Pools the findings in one function: an effect for each type and target."""

    def __init__(self, directives: FileDirectives, with_probes: bool, most_probes: int) -> None:
        self._directives = directives
        self._with_probes, self._most_probes = with_probes, most_probes
        self._effects: dict[tuple[EffectType, str], Effect] = {}

    def add(self, finding: Finding, line: int, column: int, last_line: int) -> None:
        """Call it while at the statement, since probes draw on what is known there."""
        if self._directives.ignores(line, last_line):
            return
        kind, target, description, hint, probes = finding
        site = Site(line, column, last_line, [])
        if isinstance(probes, str):
            site.no_probe_reason = probes
        elif self._with_probes:
            site.probes = probes()
            site.no_probe_reason = None if site.probes else _UNEDITABLE
        new = Effect(kind, target, description, hint, [])
        sites = self._effects.setdefault((kind, target), new).sites
        if not sites or (sites[-1].line, sites[-1].column) != (line, column):
            sites.append(site)
        elif site.probes:
            # A statement is one site, even if it has the effect twice, as a swap does.
            sites[-1].probes = [*sites[-1].probes[:2], *site.probes][: self._most_probes]
            sites[-1].no_probe_reason = None

    def in_order(self) -> list[Effect]:
        """By their first sites."""
        return list(self._effects.values())


def shortened(code: str) -> str:
    """Code as a target's name or within a description."""
    return code if len(code) <= _LONGEST_QUOTE else code[: _LONGEST_QUOTE - 3] + "..."
