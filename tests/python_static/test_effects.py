import re
import symtable
from pathlib import Path

import pytest

from gaze.model.taxonomy import EffectType

FIXTURES = {
    path.stem: path.read_text() for path in (Path(__file__).parent / "fixtures").glob("*.py")
}
RECORDS = """\
from collections import namedtuple
from flask import jsonify
Pair = namedtuple("Pair", "left right")
class Point:
    def __init__(self, x, y):
        self.x = x
        self.y = y
class Keyed:
    def __init__(self, name, key):
        self.name = name
        self._key = key
"""
AWKWARD = """\
def a(x): return(x)
def b(x): x.y = 1; return"a"if x else[1]
def c(x): return (yield)
def d(x):
    if x: return
    return (y := x), y
def e(x):
    if x: raise ValueError(
        y := 1) \\
        from None; x.z = y
def f(self, x):
    for self.i, *self.rest in x: pass
    with x as self.j, x as (self.k, _): pass
    (self
       .a)[(yield)] = self.b = 1
    del self.a, (self.b)
    self.a.extend(i for i in x)
    return f"{self.a.pop()!r:>{x}}"
def g():
    global n, m
    n, m = 1, 2
    del n
async def h(queue):
    return await queue.put(*[1])
"""


def sites(analysis):
    return [(e, site) for f in analysis.functions for e in f.effects for site in e.sites]


def edits(site):
    found = []
    for breaks in filter(None, (part.breaks for part in site.parts)):
        found += [probe.edit for probe in (*breaks.near_misses, *breaks.blunt)]
        found += filter(None, (breaks.observer, breaks.tripwire))
    return found


def expected_sites(text):
    return {
        (number, *finding.split(" ", 1))
        for number, line in enumerate(text.splitlines(), 1)
        for comment in re.findall(r"  #: (.*?)(?:  #|$)", line)
        for finding in comment.split("; ")
    }


def local_names(table):
    names = sorted(each.get_name() for each in table.get_symbols() if each.is_local())
    return names, [local_names(each) for each in table.get_children()]


@pytest.mark.parametrize("name", sorted(FIXTURES))
def test_exactly_the_marked_sites_are_found(analysed, name):
    found = {(site.line, e.type, e.target) for e, site in sites(analysed(FIXTURES[name]))}
    assert found == expected_sites(FIXTURES[name])


def test_the_fixtures_show_every_type():
    shown = {kind for text in FIXTURES.values() for _, kind, _ in expected_sites(text)}
    assert shown == set(EffectType)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("name", [*sorted(FIXTURES), "awkward"])
def test_probes_compile_and_keep_lines_yields_and_locals(analysed, name, ending):
    text = FIXTURES.get(name, AWKWARD)
    raw = text.replace("\n", ending).encode()
    names = local_names(symtable.symtable(text, name, "exec"))
    for _, site in sites(analysed(raw)):
        assert all(bool(part.breaks) != bool(part.no_probe_reason) for part in site.parts)
        for edit in edits(site):
            edited = b"\n".join(edit.apply(raw).splitlines()).decode() + "\n"
            compile(edited, name, "exec")
            assert edited != text
            assert edited.count("\n") == text.count("\n")
            assert edited.count("yield") == text.count("yield")
            assert local_names(symtable.symtable(edited, name, "exec")) == names


def test_static_commands_get_the_same_sites_without_probes(analysed):
    with_probes = sites(analysed(FIXTURES["state"]))
    without = sites(analysed(FIXTURES["state"], with_probes=False))
    assert [site.line for _, site in without] == [site.line for _, site in with_probes]
    assert not any(edits(site) for _, site in without)


def test_statements_that_change_one_target_are_one_effect(analysed):
    (effect,) = analysed("def f(a):\n a.x = 1\n a.x, a.x = 2, 3\n").functions[0].effects
    assert [site.line for site in effect.sites] == [2, 3]


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("return a, (b, 1)", ["result[0]", "result[1][0]", "result[1][1]"]),
        ("return {'x': a, 'in': {'y': b}, **b}", ["x", "in.y"]),
        ("return Point(a, y=b)", ["x", "y"]),
        ("return Pair(a, b) if a else None", ["left", "right", "result"]),
        ("return [a, b]", ["result"]),
        ("return Keyed(a, (b, 1))", ["result", "name"]),
        ("r = Point(a, b)\n r._key = a, b\n return r", ["x", "y", "result"]),
        ("return [{'x': n, 'y': b} for n in a]", ["result", "result[].x", "result[].y"]),
        ("r = {'x': a, 'z': 0}\n if b: r['y'] = b\n del r['z']\n return r", ["x", "y"]),
        ("r = {}\n for n in a: r[n] = b\n return r", ["result"]),
        ("r = Point(a, 0)\n r.y = b\n return r", ["x", "y"]),
        ("r = []\n r.append(Pair(a, b))\n return r", ["result", "result[].left", "result[].right"]),
        ("r = jsonify(a)\n r.headers['ETag'] = b\n return r", ["result", "headers.ETag"]),
        ("return jsonify(x=a), 201", ["result[0].x", "result[1]"]),
        ("a(b, 1, key=Point(1, 2))", ["b", "1", "key.x", "key.y"]),
    ],
)
def test_the_parts_of_a_site(analysed, body, names):
    source = f"{RECORDS}\ndef f(a, b):\n {body}\n"
    (effect,) = analysed(source).functions[-1].effects
    assert [part.name for part in effect.sites[0].parts] == names
