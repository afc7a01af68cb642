"""Each judged expression of a document, and what the editor says of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from gaze.lsp.documents import Document
from gaze.lsp.following import Following
from gaze.lsp.results import Measured
from gaze.model.range import Range
from gaze.model.report import EffectReport, FunctionReport, PartReport, SiteReport
from gaze.model.taxonomy import Label, Verdict
from gaze.report.ci.markup import code_span, escape_markdown
from gaze.report.outcomes import outcome_of
from gaze.report.rows.effects import proof_facts
from gaze.report.rows.gaps import explanation, part_name, slip
from gaze.report.rows.sheet import Fact, facts
from gaze.report.terminal import printable
from gaze.score.gaps import parts_of

_EDITED = "the function was edited after this was measured"
_MOST_FILES_NAMED = 3


class Mark(NamedTuple):
    """The parts of one site that stand on one expression."""

    range: types.Range
    function: FunctionReport
    effect: EffectReport
    site: SiteReport
    parts: list[PartReport]
    is_edited: bool

    @property
    def misses(self) -> list[PartReport]:
        if self.effect.label is not Label.CONTRACTUAL:
            return []
        return [part for part in self.parts if part.verdict not in (None, Verdict.CHECKED)]

    @property
    def subject(self) -> str:
        return f"{self.function.name} {self.effect.description}"


def marks_of(document: Document, results: Iterable[Measured]) -> list[Mark]:
    marks = []
    for functions, text in results:
        following = Following.of_file(text, document.lines)
        marks += [mark for each in functions for mark in _marks(each, following, document)]
    return sorted(marks, key=lambda mark: (mark.range.start.line, mark.range.start.character))


def _marks(function: FunctionReport, file: Following, document: Document) -> Iterator[Mark]:
    if (following := file.function(function.line, function.end_line)) is None:
        return
    is_edited = not following.is_intact
    for effect in function.effects:
        for site in effect.sites:
            places: dict[Range, Mark] = {}
            for part in parts_of(effect, site):
                now = (
                    following.expression(part.range) if part.range else following.code_on(site.line)
                )
                if now:
                    mark = Mark(document.range(now), function, effect, site, [], is_edited)
                    places.setdefault(now, mark).parts.append(part)
            yield from places.values()


def diagnostic(mark: Mark) -> types.Diagnostic:
    rule = outcome_of(mark.misses[0].verdict).rule
    wrong = "; ".join(dict.fromkeys(_what_is_wrong(mark, part) for part in mark.misses))
    is_warning = rule is not None and rule.level == "warning"
    return types.Diagnostic(
        range=mark.range,
        message=printable(f"{mark.subject}: {wrong}" + f" ({_EDITED})" * mark.is_edited),
        severity=types.DiagnosticSeverity["Warning" if is_warning else "Information"],
        code=rule.id if rule else None,
        source="gaze",
        data={"effect": mark.effect.id, "site": mark.site.id},
    )


def _what_is_wrong(mark: Mark, part: PartReport) -> str:
    if change := slip(mark.effect, part):
        return f"no assertion notices {change}"
    is_one_of_several = len(mark.site.parts) > 1
    return f"{part_name(mark.effect, part)}: " * is_one_of_several + explanation(part)


def hover_text(marks: Sequence[Mark], changed: Sequence[str], *, as_markdown: bool) -> str:
    """`changed` are the other files that have changed since."""
    blocks = []
    for mark in marks:
        for part in mark.parts:
            outcome = outcome_of(part.verdict)
            title, said = f"{outcome.symbol} {outcome.name}", f"{mark.subject}: {explanation(part)}"
            if as_markdown:
                blocks.append(f"**{title}** {escape_markdown(said)}.")
                blocks.append("\n".join(map(_bullet, _facts(mark, part))))
            else:
                lines = [f"{title}: {said}.", *map(str, _facts(mark, part))]
                blocks.append("\n".join(map(printable, lines)))
    notes = [f"{_EDITED.capitalize()}."] if any(mark.is_edited for mark in marks) else []
    if changed:
        more = len(changed) - _MOST_FILES_NAMED
        files = ", ".join(changed[:_MOST_FILES_NAMED]) + f" and {more} more" * (more > 0)
        notes.append(f"Changed since: {files}.")
    blocks += map(escape_markdown if as_markdown else printable, notes)
    return "\n\n".join(filter(None, blocks))


def _facts(mark: Mark, part: PartReport) -> Iterator[Fact]:
    if len(mark.site.parts) > 1:
        yield Fact("part", part.name, is_code=True)
    yield from facts("missed", part.missed)
    yield from (fact for fact in proof_facts(mark.effect, part) if fact.label != "missed")
    yield from facts("via", mark.effect.via, is_code=True)
    if mark.effect.label is not Label.CONTRACTUAL:
        yield Fact("not scored", f"the effect is {mark.effect.label}")
    elif part in mark.misses:
        yield Fact("to check it", mark.effect.hint)


def _bullet(fact: Fact) -> str:
    text = (code_span if fact.is_code else escape_markdown)(fact.text)
    return f"- {fact.label.capitalize()}: {text}"
