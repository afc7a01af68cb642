"""A project in both languages with markup in a file's name, its source and a test's id."""

import re
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

import cmarkgfm
from cmarkgfm.cmark import Options

FORMATS = ("text", "json", "html", "markdown", "sarif", "github", "gitlab", "junit", "stryker")
MARKUP = "<b>[a](b) ``` *c* | ~~d~~ &amp; {0} 100%0A ]]> me@example.com www.example.com"
ODD_FILE = "<i>`a`|[b](c), 5%25.py"
ODD_TEST = f"test_shop.py::test_label[{MARKUP}]"
LABEL_LINE = f'    return "\N{SHOPPING TROLLEY} {MARKUP}" if n > 0 else ""'

FILES = {
    "pyproject.toml": """
        [tool.gaze]
        mutate.mutagens = ["comparison"]
        run.jobs = 1
        """,
    ODD_FILE: f"def label(n: int) -> str:\n{LABEL_LINE}\n",
    "shop.py": b"\xef\xbb\xbfdef is_free(price: int) -> bool:\r\n    return price == 0\r\n"
    b"\r\n\r\ndef is_dear(price: int) -> bool:\r\n    return price > 99\r\n",
    "test_shop.py": f"""
        from importlib import import_module

        import pytest
        from shop import is_free


        def test_free():
            assert [is_free(price) for price in (-1, 0, 1)] == [False, True, False]


        @pytest.mark.parametrize("n", [5], ids=[{MARKUP!r}])
        def test_label(n):
            import_module({ODD_FILE.removesuffix(".py")!r}).label(n)
        """,
    "door/go.mod": "module example.com/door\n\ngo 1.18\n",
    "door/door.go": """
        package door

        type Door struct{}

        func (*Door) Fits(width int) bool { return width < 3 }
        """,
    "door/door_test.go": """
        package door

        import "testing"

        func TestFits(t *testing.T) { new(Door).Fits(1) }
        """,
}


def write_options(folder, formats=FORMATS):
    return [f"--write={name}={folder / name}" for name in formats]


def read_all(folder):
    """Without the time at which a page was made."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}
    return {name: re.sub(r"(?s)<time\b.*?</time>", "", text) for name, text in texts.items()}


class Annotation(NamedTuple):
    level: str
    properties: dict
    message: str


def annotations(text):
    """Split as GitHub's runner splits them. A line that is no annotation fails."""
    found = []
    for line in text.splitlines():
        level, pairs, data = re.fullmatch("::(error|warning|notice) (.*?)::(.*)", line).groups()
        properties = dict(map(unquote, pair.split("=", 1)) for pair in pairs.split(","))
        assert properties.keys() <= {"file", "line", "title"}
        found.append(Annotation(level, properties, unquote(data)))
    return found


class Page(HTMLParser):
    """What GitHub's own parser makes of Markdown, with raw HTML let through so that it shows."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text, self.prose, self._in_code = [], "", "", False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attributes):
        self._in_code = tag == "code"
        if tag != "code":
            self.tags.append(tag)

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self._in_code else data
