"""The formats of a check or a mutation run. Each is `render(request)` in its module."""

from typing import NamedTuple


class Format(NamedTuple):
    module: str
    """Under `gaze.report`. It is imported only when the format is asked for."""
    opening: str
    """How its files begin, by which an earlier report is told from a file of the user's."""


FORMATS = {
    "text": Format("text.report", r"Report of gaze \w+\n"),
    "json": Format("json", r'\{\s*"schema_version": \d+,\s*"(functions|mutants)"'),
    "html": Format("html.page", r"\s*<!(?i:doctype) html>.*<title>Gaze: "),
    "markdown": Format("ci.markdown", r"<!-- gaze \w+ -->"),
    "sarif": Format("ci.sarif", r'\{\s*"\$schema".*"name": "Gaze"'),
    "github": Format("ci.github", r"::notice title=Gaze::"),
    "gitlab": Format("ci.gitlab", r'\[\s*(\]\s*$|\{\s*"engine_name": "Gaze")'),
    "junit": Format("ci.junit", r'<\?xml[^>]*>\s*<testsuites name="gaze '),
    "stryker": Format("ci.stryker", r'\{\s*"schemaVersion".*"name": "Gaze"'),
}
