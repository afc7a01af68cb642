"""Puts the page together.

The overview is plain HTML. The tables and each file travel as JSON, which the scripts read and
draw only when the reader asks for them: that is what keeps a large report quick to open.
"""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gaze.report import words
from gaze.report.html.address import address
from gaze.report.html.plot import plot
from gaze.report.html.source import annotated_files, fix_lines
from gaze.report.html.terms import SHORT_TERMS, TERMS, explained_badges
from gaze.report.outcomes import OUTCOMES
from gaze.report.request import Request
from gaze.report.rows.sheet import Sheet
from gaze.report.rows.table import Table
from gaze.report.terminal import printable, printable_lines

_GAPS_IN_THE_OVERVIEW = 6
_STYLES = ("base.css", "overview.css", "table.css", "source.css")
_SCRIPTS = ("elements.js", "place.js", "plot.js", "table.js", "syntax.js", "source.js", "main.js")


def render(request: Request) -> str:
    return render_html(request.sheet, request.sources, request.project_name, request.measured_at)


def render_html(sheet: Sheet, sources: Mapping[str, str], project: str, measured_at: float) -> str:
    """`sources` has the text of each file that still matches the report."""
    annotated = annotated_files(sheet.functions, sources)
    return fill(
        "page.html",
        project,
        measured_at,
        script=_assets(_SCRIPTS),
        sheet=sheet,
        report=sheet.report,
        tables=sheet.tables,
        first_gaps=sheet.leading_gaps(_GAPS_IN_THE_OVERVIEW),
        files=annotated,
        stale=[file for file in annotated if file not in sources],
        terms=TERMS[sheet.command],
        tips=TERMS[sheet.command] | SHORT_TERMS,
        explained_badges=explained_badges(sheet.command),
    )


def fill(
    template: str, project: str, measured_at: float, script: str = "", **values: object
) -> str:
    """A page in our style, in ASCII."""
    style = _assets(_STYLES)
    page = (
        _environment()
        .get_template(template)
        .render(
            project=project,
            time=datetime.fromtimestamp(measured_at, UTC),
            style=style,
            script=script,
            policy=_policy(style, script),
            **values,
        )
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _table_data(table: Table) -> object:
    """As `assets/table.js` reads it."""
    return [(column.title, column.kind, column.limit) for column in table.columns], table.rows


def _badge_counts(table: Table) -> Counter[object]:
    position = [column.kind for column in table.columns].index("badge")
    return Counter(row.cells[position] for row in table.rows)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(outcomes=OUTCOMES, address=address, words=words)
    environment.globals["badges"] = {
        k: (o.symbol, o.name, o.tone, o.meaning) for k, o in OUTCOMES.items()
    }
    environment.filters.update(
        spelled_out=_spelled_out,
        lines=printable_lines,
        badge_counts=_badge_counts,
        data=_table_data,
        plot=plot,
        fix_lines=fix_lines,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _spelled_out(data: object) -> object:
    """Control characters, bidirectional overrides and undecodable bytes become visible escapes."""
    if isinstance(data, str):
        return printable(data)
    if isinstance(data, list | tuple):
        return [_spelled_out(each) for each in data]
    return data


def _assets(names: tuple[str, ...]) -> Markup:
    folder = files(__package__) / "assets"
    return Markup("\n".join((folder / name).read_text("ascii") for name in names))


def _policy(style: str, script: str) -> str:
    """Only our own style and script apply, and nothing can be fetched or sent."""

    def source(text: str) -> str:
        return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

    return (
        f"default-src 'none'; style-src {source(style)}; script-src {source(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
