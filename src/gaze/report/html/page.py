"""Puts the page together.

The overview is plain HTML. The tables and each file travel as JSON, which the scripts read and
draw only when the reader asks for them: that is what keeps a large report quick to open.
"""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files

from click import unstyle
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gaze.model.mutation_report import Report
from gaze.model.report import CheckReport
from gaze.report.html.badges import BADGES
from gaze.report.html.check import check_content
from gaze.report.html.content import address
from gaze.report.html.mutation import mutation_content
from gaze.report.terminal import printable, printable_lines
from gaze.report.text import words
from gaze.report.text.scope import scope_lines

_STYLES = ("base.css", "overview.css", "table.css", "source.css")
_SCRIPTS = ("elements.js", "plot.js", "table.js", "syntax.js", "source.js", "main.js")


def render_html(report: Report, sources: Mapping[str, str]) -> str:
    """The page, in ASCII. `sources` has the text of each file that still matches the report."""
    content = check_content(report) if isinstance(report, CheckReport) else mutation_content(report)
    annotated = {
        file: (_lines(sources.get(file), annotations.language), *annotations)
        for file, annotations in sorted(content.files.items())
    }
    style, script = _assets(_STYLES), _assets(_SCRIPTS)
    template = _environment().get_template(content.template)
    page = template.render(
        content.overview,
        report=report,
        scope=[unstyle(line) for line in scope_lines(report.scope)],
        tables=content.tables,
        files=annotated,
        stale=[file for file in annotated if file not in sources],
        style=style,
        script=script,
        policy=_policy(style, script),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(badges=BADGES, address=address, words=words)
    environment.filters.update(spelled_out=_spelled_out, lines=printable_lines)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _spelled_out(data: object) -> object:
    """Control characters, bidirectional overrides and undecodable bytes become visible escapes."""
    if isinstance(data, str):
        return printable(data)
    if isinstance(data, list | tuple):
        return [_spelled_out(each) for each in data]
    return data


def _lines(text: str | None, language: str) -> list[str] | None:
    """Split as the language counts lines: a lone carriage return ends one in Python, not in Go."""
    if text is None:
        return None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if language == "python":
        text = text.replace("\r", "\n")
    return text.expandtabs(4).removesuffix("\n").split("\n")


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
