"""What `gaze fix` found. Encoded as it stands, a `FixReport` is its JSON: see docs/fix.md."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from gaze.fix.diff import unified_diff
from gaze.fix.edits import Draft, LineEdit, Proposal, decoded
from gaze.fix.targets import Gaps, Survivors
from gaze.fix.writer import Target
from gaze.model.errors import Diagnostic

_UNPROVED = "no assertion that was tried both passes every time and fails when it is broken"


class Fix(Struct, frozen=True, kw_only=True):
    file: str
    edits: tuple[LineEdit, ...]
    functions: tuple[str, ...]
    effects: tuple[str, ...]
    sites: tuple[str, ...]
    mutants: tuple[str, ...]


class Left(Struct, frozen=True, kw_only=True):
    id: str
    file: str
    function: str
    line: int
    description: str
    is_reached: bool
    reason: str


class FixReport(Struct, frozen=True, kw_only=True):
    schema_version: int = 1
    score: Literal["contract_coverage", "mutation_score"]
    before: float | None
    after: float | None
    closed: tuple[str, ...]
    fixes: tuple[Fix, ...]
    left: tuple[Left, ...]
    diff: str
    applied: bool
    diagnostics: tuple[Diagnostic, ...]


@dataclass
class Result:
    found: Gaps | Survivors
    originals: dict[str, bytes]
    closes: dict[Proposal, list[Target]]
    reasons: dict[Target, str]
    diagnostics: Sequence[Diagnostic]

    def draft(self, taken: Collection[Proposal]) -> Draft:
        return Draft(self.originals, (each for each in self.closes if each in taken))

    def report(self, taken: Collection[Proposal], applied: bool) -> FixReport:
        """As it stands with only the `taken` proposals."""
        declined = {
            t for each, targets in self.closes.items() if each not in taken for t in targets
        }
        closed = {target for targets in self.closes.values() for target in targets} - declined
        reasons = self.reasons | dict.fromkeys(declined, "its fix was declined")
        left = self._left(closed, reasons)
        return FixReport(
            score="contract_coverage" if isinstance(self.found, Gaps) else "mutation_score",
            before=self.found.score(()),
            after=self.found.score(closed),
            closed=tuple(each.id for each in self.found.openings if each.id not in left),
            fixes=tuple(_fix(each, self.closes[each]) for each in self.closes if each in taken),
            left=tuple(left.values()),
            diff=decoded(unified_diff(self.draft(taken))),
            applied=applied,
            diagnostics=tuple(self.diagnostics),
        )

    def _left(self, closed: Collection[Target], reasons: Mapping[Target, str]) -> dict[str, Left]:
        left = {}
        for opening in self.found.openings:
            target = next((each for each in opening.targets if each not in closed), None)
            if reason := (reasons.get(target, _UNPROVED) if target else opening.obstacle):
                left[opening.id] = Left(
                    id=opening.id,
                    file=opening.file,
                    function=opening.function,
                    line=target.site.line if target and target.site else opening.line,
                    description=opening.description,
                    is_reached=target is not None,
                    reason=reason,
                )
        return left


def _fix(proposal: Proposal, targets: Sequence[Target]) -> Fix:
    return Fix(
        file=proposal.file,
        edits=tuple(sorted(proposal.edits, key=lambda edit: (edit.line, edit.removed))),
        functions=tuple(dict.fromkeys(target.function.name for target in targets)),
        effects=tuple(dict.fromkeys(target.id for target in targets if target.effect)),
        sites=tuple(dict.fromkeys(target.site_id for target in targets if target.site_id)),
        mutants=tuple(target.id for target in targets if not target.effect),
    )
