"""Each part's range, against the expressions that a fixture marks with «»."""

import re

import pytest
from go_projects import MODULE

import gaze

PYTHON = """\
def summary(größe, log, notify):
    found = {"😀": «größe», "tax": «größe * 2»}
    «log.append("é")»
    notify(«größe», «"sent"»)
    if größe < 0:
        raise «ValueError("é😀")»
    return found
class Cart:
    def fill(self, items):
        «self.count = len(items)»
        for «self.last» in items:
            yield «self.last»
        return «(
            "é" + self.name
        )[0]»
"""
GO = """\
package shop; func First() string { _ = "é😀"; return «"a"» }
import "errors"
type Bill struct{ Net, Tax int }
func (b *Bill) Split(n int) (Bill, error) {
	«b.Net = n»
	if n < 0 {
		return Bill{}, «errors.New("é")»
	}
	return /* 😀 */ Bill{Net: «n», Tax: «n /
		5»}, nil
}
func Named() (n int) { n = 1; «return» }
"""


@pytest.mark.parametrize(
    ("file", "marked", "start", "newline", "encoding"),
    [
        ("shop.py", PYTHON, "", "\n", "utf-8"),
        ("shop.py", PYTHON, "\ufeff", "\r\n", "utf-8"),
        ("shop.py", "# coding: latin-1\n" + PYTHON.replace("😀", "ü"), "", "\n", "latin-1"),
        ("shop.go", GO, "\ufeff", "\r\n", "utf-8"),
    ],
    ids=["python", "python-bom-crlf", "python-latin-1", "go-bom-crlf"],
)
def test_a_range_holds_the_expression(make_project, file, marked, start, newline, encoding):
    text = re.sub("[«»]", "", marked)
    project = make_project({file: (start + text.replace("\n", newline)).encode(encoding), **MODULE})
    lines = text.splitlines(keepends=True)

    def offset(line, column):
        return len("".join(lines[: line - 1])) + column - 1

    ranges = {
        part.range
        for function in gaze.check(project.root, static=True).functions
        for effect in function.effects
        for site in effect.sites
        for part in site.parts
    }
    for each in sorted(ranges, reverse=True):
        first, last = offset(each.line, each.column), offset(each.end_line, each.end_column)
        text = f"{text[:first]}«{text[first:last]}»{text[last:]}"
    assert text == marked
