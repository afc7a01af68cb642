"""Puts the page together."""

from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from gaze.model.mutation_report import Report
from gaze.output.terminal import printable_lines


def render_html(report: Report, sources: Mapping[str, str]) -> str:
    """The page, in ASCII. `sources` has the text of each file that still matches the report."""
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    lines = {file: printable_lines(text) for file, text in sources.items()}
    page = environment.get_template("page.html").render(report=report, sources=lines)
    return page.encode("ascii", "xmlcharrefreplace").decode()
