"""Files, function names, line ranges and complexity."""

import ast
import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from coverage.regions import code_regions
from radon.visitors import ComplexityVisitor

from gaze.languages.python.foreign_syntax import parse_with
from gaze.languages.python.source import SourceCache

TEXT = 'def f(x):\n\x0c    x.a = "é"; return "ü" + x.b\n'
ENCODED = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "latin-1": f"# coding: latin-1\n{TEXT}".encode("latin-1"),
}
DEFINITIONS = """\
from typing import overload
class Cart:
    @property
    def total(self): return 1
    @total.setter
    def total(self, value): pass
    @overload
    def add(self, item: int): ...
    async def add(self, item):
        def check():
            class Local:
                def run(self):
                    return 1
            return Local
        return check
if Cart:
    def parse(): pass
else:
    def parse(): pass
"""


@pytest.mark.parametrize("name", ENCODED)
def test_an_edit_lands_on_the_bytes_of_its_node(tmp_path, name):
    (tmp_path / "a b.py").write_bytes(ENCODED[name])
    source = SourceCache(tmp_path).get("a b.py")
    statement = source.tree.body[0].body[1]
    assert source.segment(statement.value) == '"ü" + x.b'
    edited = source.edit(statement.value.right, '"ñ"', statement).apply(source.raw)
    assert ast.unparse(ast.parse(edited).body[0].body[1]) == "return 'ü' + 'ñ'"


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [(b"x = 1\ndef f(:\n", "syntax-error", 2), (b"\n\nx = '\xff'\n", "unreadable-source", 3)],
)
def test_a_bad_file_is_reported_as_unmeasured(analysed, content, code, line):
    (problem,) = analysed(content, python=Path(sys.executable)).diagnostics
    assert (problem.code, problem.file, problem.line) == (code, "shop.py", line)
    assert problem.unmeasured


def test_a_bad_file_that_is_not_measured_stops_nothing(analysed):
    analysis = analysed("def f(): return 1", {"other.py": "def ("})
    assert ([each.name for each in analysis.functions], analysis.diagnostics) == (["f"], [])


def test_parsing_is_silent(analysed, recwarn):
    assert analysed("def f(x): return '\\d', x is 1").functions
    assert not recwarn.list


def test_another_interpreter_hands_back_the_same_tree():
    text = DEFINITIONS + "x = (..., 1j, b'a', None)\n"
    theirs = parse_with(Path(sys.executable), text)
    assert ast.dump(theirs, include_attributes=True) == ast.dump(
        ast.parse(text), include_attributes=True
    )


def test_very_deep_code_is_analysed(analysed):
    branches = "".join(f" elif x == {n}: return {n}\n" for n in range(400))
    total = " + ".join(["x"] * 600)
    text = f"def f(x):\n if x: pass\n{branches}def g(x):\n y = {total}\n return {total}\n"
    chain, addition = analysed(text).functions
    assert (chain.complexity, len(chain.effects[0].sites)) == (402, 400)
    assert addition.effects[0].sites[0].parts[0].breaks


def test_names_are_unique_and_overloads_are_not_functions(analysed):
    assert [each.name for each in analysed(DEFINITIONS).functions] == [
        *("Cart.total", "Cart.total.setter", "Cart.add", "Cart.add.check"),
        *("Cart.add.check.Local.run", "parse", "parse#2"),
    ]


def test_body_lines_are_the_regions_of_coverage_py(analysed):
    regions = {each.start: each.lines for each in code_regions(DEFINITIONS)}
    for function in analysed(DEFINITIONS).functions:
        lines = {n for first, last in function.body_lines for n in range(first, last + 1)}
        assert lines == regions[function.line]


def random_block(choose, depth):
    expressions = ["a", "a and b or c", "(a if b else c)", "[i for i in a if i if b]"]
    expressions += ["(lambda x=a or b: x and a)", "f'{a or b}'"]
    shapes = ["x = E", "assert E", "return E"]
    if depth:
        shapes += [
            *("if E:\nB\nelif E:\nB", "for i in E:\nB\nelse:\nB", "while E:\nB", "with E:\nB"),
            *("try:\nB\nexcept E:\nB\nelse:\nB", "try:\nB\nexcept* E:\nB", "def g(y=E):\nB"),
            *("match E:\n case 1 if E: pass\n case _: pass", "match E:\n case [y]: pass"),
        ]
    parts = {
        "E": lambda: choose(expressions),
        "B": lambda: textwrap.indent(random_block(choose, depth - 1), "  "),
    }
    template = "\n".join(choose(shapes) for _ in range(2))
    return "".join(parts[letter]() if letter in parts else letter for letter in template)


@pytest.mark.parametrize("seed", range(25))
def test_complexity_equals_radon_s(analysed, seed):
    text = "def f():\n" + textwrap.indent(random_block(random.Random(seed).choice, 3), "  ")
    theirs = ComplexityVisitor.from_code(text).functions
    for function in theirs:
        theirs.extend(function.closures)
    ours = {each.line: each.complexity for each in analysed(text).functions}
    assert ours == {each.lineno: each.complexity for each in theirs}


def test_the_analysis_does_not_depend_on_the_hash_seed():
    script = """
import pathlib, sys
from gaze.languages.python.analysis import *
root = pathlib.Path(sys.argv[1])
modules = {path.name: path.stem for path in sorted(root.glob("*.py"))}
layout = Layout(tuple(modules), tuple(modules), (), (".",), modules)
print(analyze(layout.measured, layout, SourceCache(root), Mentions([]), Thresholds(), True))
"""
    command = [sys.executable, "-c", script, Path(__file__).parent / "fixtures"]
    first, second = (
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert b"ReceiverMutation" in first
    assert first == second
