"""The report as terminal text, Markdown and HTML. A model's words are quoted, never obeyed."""

from collections.abc import Iterator, Sequence

from click import style

from gaze.project.documents import Document
from gaze.report.ci.markup import code_span, escape_markdown, markdown_table
from gaze.report.health.digest import Digest, Narrative
from gaze.report.health.sections import Section, sections
from gaze.report.terminal import printable, printable_lines, wrap
from gaze.report.text.parts import aligned, gate_lines, join_sections
from gaze.report.words import count

# Before each line of a reply, so that none can pass for a gate or a command to a CI runner.
_QUOTE = "  | "


def render_text(digest: Digest, narrative: Narrative | None, *, width: int) -> str:
    parts = [list(_text(section, width)) for section in sections(digest)]
    if narrative and narrative.text:
        quoted = [
            _QUOTE + folded
            for line in printable_lines(narrative.text)
            for folded in wrap(line, width - len(_QUOTE)) or [""]
        ]
        parts.append([style(printable(_title(narrative)), bold=True), *map(str.rstrip, quoted)])
    return join_sections([*parts, gate_lines(digest.gates, width)])


def render_markdown(digest: Digest, narrative: Narrative | None) -> str:
    blocks = ["# Gaze report"]
    if digest.gates:
        gates = (f"- **{gate.status}**: {escape_markdown(gate.message)}" for gate in digest.gates)
        blocks += ["## Gates", "\n".join(gates)]
    blocks += (block for section in sections(digest) for block in _markdown(section))
    if narrative and narrative.text:
        lines = filter(None, map(escape_markdown, printable_lines(narrative.text)))
        blocks += [f"## {escape_markdown(_title(narrative))}", "> " + "\n>\n> ".join(lines)]
    elif narrative:
        # The error may quote a provider's output, which belongs in the log and not on a page.
        blocks += ["## Narrative", f"None: {narrative.provider} failed."]
    return "\n\n".join(blocks) + "\n"


def render_html(
    digest: Digest,
    narrative: Narrative | None,
    documents: Sequence[Document],
    project: str,
    measured_at: float,
) -> str:
    """A page with no script."""
    from gaze.report.html.page import fill

    listed = [(each.path, each.priority) for each in documents]
    remark = f"Classification reads {count(len(listed), 'Markdown file')}."
    parts = [*sections(digest), Section("Documentation", [remark], ["@file", ">priority"], listed)]
    if narrative and narrative.text:
        parts.append(Section(_title(narrative), printable_lines(narrative.text)))
    elif narrative:
        parts.append(Section("Narrative", [f"None: {narrative.provider} failed."]))
    return fill("health.html", project, measured_at, sections=parts, gates=digest.gates)


def failure_message(error: str) -> str:
    """The lines after the first are the provider's own."""
    first, *rest = printable_lines(error)
    return "\n".join([f"the report has no narrative: {first}", *(f"| {line}" for line in rest)])


def _title(narrative: Narrative) -> str:
    author = " ".join(filter(None, (narrative.provider, narrative.model)))
    return f"Narrative by {author} (a model's words, not checked)"


def _text(section: Section, width: int) -> Iterator[str]:
    yield style(section.title, bold=True)
    for remark in section.remarks:
        yield from wrap(remark, width, "  ")
    if section.rows:
        yield from aligned(section.columns, section.rows)
    for number, item in enumerate(section.items, 1):
        yield f"  {number:>2}. {item.lead}: {style(printable(item.place), fg='cyan')}"
        for detail in item.details:
            yield from wrap(detail, width, " " * 6)


def _markdown(section: Section) -> Iterator[str]:
    yield f"## {section.title}"
    yield from map(escape_markdown, section.remarks)
    if section.rows:
        yield markdown_table(section.columns, section.rows)
    if section.items:
        yield "\n".join(
            f"{number}. **{item.lead}** {code_span(item.place)}: "
            + "; ".join(map(escape_markdown, item.details))
            for number, item in enumerate(section.items, 1)
        )
