"""Each case lists the labelled lines of SHOP that it credits. Any other credit fails it."""

import ast
import re
from textwrap import dedent, indent

import pytest

from gaze.languages.python.inference import expressions, statements
from gaze.languages.python.language import Python
from gaze.project.discovery import open_project

SHOP = """\
import logging, sys, warnings
def _rate():
    return 2  # rate
def total(count):
    if count < 0:
        raise ValueError("negative")  # negative
    if count > 99:
        raise ValueError("too many")  # many
    return count * _rate()  # total
def exists(path):
    return True  # exists
def show():
    print('{"a": 1}')  # out
    return 0  # status
def complain():
    print("no", file=sys.stderr)  # err
def note():
    logging.getLogger("shop").info("noted")  # log
def old():
    warnings.warn("old", DeprecationWarning)  # warning
def save(path):
    path.write_text("x")  # file
def notify(callback):
    callback(1)  # callback
class Cart:
    def __init__(self):
        self.items = []  # items
        self.owner = "me"  # owner
    def add(self, item):
        self.items.append(item)  # add
    def __len__(self):
        return len(self.items)  # len
    @property
    def name(self):
        return self.owner  # name
"""
HEADER = """\
import contextlib, io, json, os, threading, unittest
from unittest import mock
import elsewhere, pytest, shop
from shop import *
"""
READ = "capsys.readouterr()"

BODIES = {
    "assert total(1) == 2": "total rate",
    "total(1)": "",
    "assert os.path.exists('x')": "",
    "r = total(1); assert r == r": "",
    "with pytest.raises(ValueError): total(-1)": "negative",
    "with pytest.raises(KeyError): total(-1)": "",
    "total(1)\nwith pytest.raises(ValueError): int('x')": "",
    "with mock.patch('shop.total'): assert shop.total(1)": "",
    "monkeypatch.setattr(shop, '_rate', lambda: 3); assert total(1) == 3": "total",
    "pytest.skip(); assert total(1)": "",
    "if total(1) != 2: pytest.fail('no')": "total rate",
    "c = Cart(); c.add(1); assert len(c) == 1": "items add len",
    "c = Cart(); c.add(1); assert c.name": "owner name",
    "a, b = Cart(), Cart(); a.add(1); assert not b.items": "items",
    "save(tmp_path / 'a'); assert (tmp_path / 'a').read_text()": "file",
    "save(tmp_path / 'a'); assert (tmp_path / 'b').read_text()": "",
    "m = mock.Mock(); notify(m); m.assert_called_with(1)": "callback",
    "with pytest.warns(DeprecationWarning): old()": "warning",
    "note(); assert 'noted' in caplog.text": "log",
    "with contextlib.redirect_stdout(io.StringIO()) as s: show()\nassert s.getvalue()": "out",
    f"assert show() == 0; assert {READ}.out": "status out",
    "show(); out, err = capfd.readouterr(); assert out": "out",
    f"show(); seen = {READ}; assert seen.out": "out",
    f"show(); assert {READ}.err == ''": "",
    f"show(); assert json.loads({READ}.out)['a'] == 1": "out",
    f"show(); d = json.loads({READ}.out); e = d; e['a'] = 1; assert d['a']": "",
    f"show(); d = json.loads({READ}.out); elsewhere.fix(d); assert 'a' in d": "",
    f"json = elsewhere.json; show(); assert json.loads({READ}.out)": "",
    f"show = elsewhere.show; show(); assert {READ}.out": "",
    f"show(); {READ}; assert {READ}.out": "",
    f"show(); out = {READ}.out; {READ}; assert out": "out",
    f"show()\nif elsewhere.flag: {READ}\nassert {READ}.out": "",
    f"if elsewhere.flag: {READ}\n{READ}; show(); assert {READ}.out": "out",
    f"r = show(); r = {READ}.out; assert r": "out",
    f"r = show(); assert r == 0 and {READ}.out": "status",
    f"r = show(); out = {READ}.out; assert (r, out) == (0, 'a')": "status",
    f"r = show(); assert r == 0 and elsewhere.clean({READ}.out)": "",
    f"with elsewhere.scope(): {READ}; show(); out = {READ}.out\nassert out": "out",
    f"with elsewhere.scope(): show()\nassert {READ}.out": "",
    f"with pytest.raises(ValueError): show(); int('x')\nassert {READ}.out": "",
    f"with mock.patch('os.getcwd'): show()\nassert {READ}.out": "",
    f"with mock.patch('os.getcwd'): {READ}; show(); seen = {READ}\nassert seen.out": "out",
    f"with mock.patch('os.getcwd'): pass\nshow(); assert {READ}.out": "out",
    f"show(); assert 'a' in json.loads({READ}.out)": "out",
    f"show(); assert json.loads({READ}.out) == dict(a=1)": "out",
    f"show(); out = {READ}.out; out = {READ}.out; assert out": "",
    f"complain(); assert {READ}.err": "err",
    f"complain(); assert {READ}.out == ''": "",
    f"total(1); print(1); assert {READ}.out": "",
    f"threading.Thread(target=show).start(); print(1); assert {READ}.out": "",
}
MODULES = {
    "@pytest.mark.skip\ndef test_it(): assert total(1)": "",
    "def check(r): assert r\ndef test_it(): check(exists(1))": "exists",
    "@pytest.fixture\ndef r(): yield exists(1)\ndef test_it(r): assert r": "exists",
    "@pytest.mark.parametrize('n', [-1, 100])\n"
    "def test_it(n): pytest.raises(ValueError, total, n)": "negative many",
    "@pytest.fixture(params=[Cart])\ndef c(request): return request.param()\n"
    "def test_it(c): assert c.owner": "owner",
    "class Mixin:\n def test_it(self): self.assertEqual(self.made.owner, 'me')\n"
    "class Carts(unittest.TestCase, Mixin):\n Kind = Cart\n"
    " def setUp(self): self.made = self.Kind()": "owner",
    "class Errors(unittest.TestCase):\n"
    " def test_it(self): self.assertRaises(ValueError, total, 100)": "many",
    "class Logs(unittest.TestCase):\n def test_it(self):\n  with self.assertLogs(): note()": "log",
}


@pytest.fixture
def inferred(make_project, monkeypatch):
    def run(tests, shop=SHOP, only=None, **others):
        project = make_project({"shop.py": shop, "test_shop.py": HEADER + tests})
        for name, content in others.items():
            raw = content if isinstance(content, bytes) else content.encode()
            (project.root / name).write_bytes(raw)
        monkeypatch.chdir(project.root)
        python = Python(open_project())
        functions = python.analyze(with_probes=False).functions
        return python.infer([each for each in functions if only in (None, each.name)])

    return run


def credits(inference):
    return [c for test in inference.tests for each in test.assertions for c in each.credits]


def labels(inference, shop=SHOP):
    lines = shop.splitlines()
    credited = (lines[line - 1] for credit in credits(inference) for line in credit.lines)
    return {re.sub(r".*# ", "", line) for line in credited}


def as_test(body):
    return "def test_it(capsys, capfd, caplog, monkeypatch, tmp_path):\n" + indent(body, "    ")


@pytest.mark.parametrize("body", BODIES)
def test_a_test_credits_only_what_reaches_its_assertions(inferred, body):
    inference = inferred(as_test(body))
    assert len(inference.tests) == 1
    assert labels(inference) == set(BODIES[body].split())


@pytest.mark.parametrize("module", MODULES)
def test_fixtures_parameters_and_mixins_are_followed(inferred, module):
    assert labels(inferred(module)) == set(MODULES[module].split())


def test_confidence_falls_with_distance(inferred):
    inference = inferred(as_test(f"assert total(1); show(); assert json.loads({READ}.out)"))
    found = {credit.function.name: credit.confidence for credit in credits(inference)}
    assert found == {"total": 90, "_rate": 70, "show": 55}


def test_an_unmapped_assertion_says_why(inferred):
    (test,) = inferred(as_test("r = total(1); assert r == r")).tests
    assert test.assertions[0].unmapped_reason == "it compares a value with itself"


@pytest.mark.parametrize(("options", "expected"), [("--doctest-modules", {"one"}), ("", set())])
def test_doctests_count_only_when_pytest_runs_them(inferred, options, expected):
    shop = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1  # one\n'
    inference = inferred("", shop, **{"pytest.ini": f"[pytest]\naddopts = {options}\n"})
    assert labels(inference, shop) == expected


@pytest.mark.parametrize("condition", ['sys.platform.startswith("win")', 'os.name == "nt"'])
def test_code_for_another_platform_gets_no_credit(inferred, condition):
    shop = f"import os, sys\ndef end():\n    if {condition}:\n        return 2  # windows\n"
    shop += "    return 1  # linux\n"
    assert labels(inferred(as_test("assert end()"), shop), shop) == {"linux"}


def test_a_summarised_call_credits_a_repr_only_if_it_is_asked_for(inferred):
    shop = dedent(f"""\
        class Item:
            def __repr__(self):
                return "item"  # repr
            def __len__(self):
                return 1  # len
        def long():
            {"n = 1;" * 5000}
            return len(Item())  # long
        """)
    assert labels(inferred(as_test("assert long()"), shop), shop) == {"long", "len"}
    assert labels(inferred(as_test("assert repr(Item())"), shop), shop) == {"repr"}


def test_long_and_endless_code_is_safe(inferred):
    branches = "".join(f"    elif n == {n}: n = 0\n" for n in range(400))
    shop = f"def f(n):\n    if n: pass\n{branches}    return {' + '.join(['n'] * 600)}  # f\n"
    shop += dedent("""
        def spin(n):
            while True:
                spin(n) + spin(n)
        """)
    body = "spin(1); assert f(elsewhere.n)"
    assert labels(inferred(as_test(body), shop), shop) == {"f"}


def test_a_test_file_that_does_not_parse_is_unmeasured(inferred):
    (diagnostic,) = inferred("def test_it(:").diagnostics
    assert (diagnostic.file, diagnostic.unmeasured) == ("test_shop.py", True)


def test_a_file_that_pytest_does_not_collect_is_not_read(make_project):
    files = {
        "shop.py": "def one(): return 1\ndef two(): return 2\n",
        "tests/test_shop.py": "from shop import one\ndef test_it(): assert one() == 1\n",
        "tests/unused.py": "from shop import two\ndef test_it(): assert two()\n",
        "tests/samples/old.py": "print 'old'\n",
    }
    result = make_project(files).check("--static", "--min-contract-coverage=50")
    assert (result.verdict("one"), result.verdict("two")) == ("checked", "not_run")


def test_an_excluded_test_file_need_not_parse(make_project):
    project = make_project(
        {
            "shop.py": "def one(): return 1",
            "test_a.py": "(",
            "test_b.py": """
        from shop import one
        def test_it(): assert one() == 1
        """,
        }
    )
    project.check("--static", "--min-contract-coverage=100", status=2)
    result = project.check("--static", "--min-contract-coverage=100", "--exclude=test_a")
    assert result.json["diagnostics"] == []


def test_long_code_in_a_test_is_followed(inferred):
    branches = "".join(f"elif n == {n}: n = 0\n" for n in range(400))
    body = f"n = elsewhere.n\nif n: pass\n{branches}assert {' + '.join(['exists(n)'] * 600)}"
    inference = inferred(as_test(body))
    assert (labels(inference), inference.diagnostics) == ({"exists"}, [])


@pytest.mark.parametrize(
    "start", [b"# coding: latin-1\n# caf\xe9\n", b"\xef\xbb\xbf", b"# caf\xc3\xa9\r\n\x0c\r\n"]
)
def test_sources_and_tests_are_read_in_their_own_encodings(inferred, start):
    files = {
        "other.py": start + b"def one(): return 1\n",
        "test_other.py": start + b"from other import one\ndef test_it(): assert one() == 1\n",
    }
    assert [each.function.name for each in credits(inferred("", **files))] == ["one"]


def test_unknown_kinds_of_node_pass_on_what_is_inside_them(inferred, monkeypatch):
    monkeypatch.delitem(expressions._EVALUATORS, ast.BinOp)
    monkeypatch.delitem(statements._RUNNERS, ast.While)
    inference = inferred(as_test("while 1: r = total(1) + 1\nassert r"))
    assert (labels(inference), inference.diagnostics) == ({"total", "rate"}, [])


TEN = "range(10)"
ENDLESS = f"[0 for a in {TEN} for b in {TEN} for c in {TEN} for d in {TEN} for e in {TEN}]"


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("def test_odd():\n    a = []; a.append(a); assert isinstance(total(1), a)", "too deeply"),
        ("a = []; a.append(a); isinstance(1, a)", "too deeply"),
    ],
)
def test_code_that_cannot_be_followed_costs_only_its_own_credits(inferred, code, why):
    inference = inferred(f"{code}\n{as_test('assert exists(1)')}")
    (found,) = inference.diagnostics
    assert (found.code, found.file, found.line) == ("not-followed", "test_shop.py", 5)
    assert why in found.message
    assert labels(inference) == {"exists"}


def test_a_bug_in_inference_is_not_blamed_on_the_project(inferred, monkeypatch):
    monkeypatch.setitem(statements._RUNNERS, ast.Delete, lambda machine, node: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        inferred(as_test("del odd"))


@pytest.mark.parametrize(
    "odd",
    [
        "with pytest.raises(TypeError): [1, 2][1.0] = 3",
        "with pytest.raises(ValueError): del [1, 2][::0]",
        "with pytest.raises(TypeError): {1: 2}.__delitem__()",
        "with mock.patch('types.SimpleNamespace'): hasattr(object(), 'name')",
        "with mock.patch('types.Namespace', 1, create=True): Cart().__dict__.keys()",
        "import pickle; pickle.loads(pickle.dumps(1) / '')",
        ENDLESS,
    ],
)
def test_odd_code_is_followed_to_the_end(inferred, odd):
    inference = inferred(as_test(f"{odd}\nassert exists(1)"))
    assert ("exists" in labels(inference), inference.diagnostics) == (True, [])


@pytest.mark.parametrize(
    "header",
    [
        "pytestmark = marks()",
        "@pytest.mark.parametrize('n', [pytest.param(1, marks=marks())])",
        "@pytest.mark.parametrize(marks(), [1], indirect=marks())",
    ],
)
def test_marks_may_come_from_generators(inferred, header):
    helpers = "def marks(): yield pytest.mark.slow\n"
    inference = inferred(f"{helpers}{header}\ndef test_it(n=1): assert exists(1)")
    assert (labels(inference), inference.diagnostics) == ({"exists"}, [])


def test_a_function_that_runs_only_at_import_is_reached(inferred):
    shop = "def build(): return 1\ndef unused(): return 2\nTABLE = build()\n"
    inference = inferred("@pytest.mark.skip\ndef test_no(): pass\ndef test_it(): pass", shop)
    assert [{each.name for each in test.reaches} for test in inference.tests] == [set(), {"build"}]


def test_reading_for_a_few_functions_stops_when_they_are_credited(inferred):
    tests = "".join(f"def test_{n}(): assert {n} == 0 or exists(1)\n" for n in range(5))
    inference = inferred(tests, only="exists")
    assert (labels(inference), len(inference.tests)) == ({"exists"}, 2)


@pytest.mark.parametrize(
    ("body", "firm"),
    [
        ("assert total(1) == 2", "total rate"),
        ("assert total(1) > 0 and exists(1)", "exists"),
        ("assert exists(1) is not None", ""),
        ("unittest.TestCase().assertEqual(type(total(1)), int)", ""),
        ("if total(1) != 2: pytest.fail('no')", "total rate"),
        ("if total(1) is None: pytest.fail('no')", ""),
        ("with pytest.raises(ValueError): total(-1)", "negative"),
        ("with pytest.raises(Exception, match='negative'): total(-1)", ""),
        ("c = Cart(); c.add(1); assert len(c.items) == 1", "items"),
    ],
)
def test_only_a_firm_assertion_earns_more_than_shallow(inferred, body, firm):
    lines, found = SHOP.splitlines(), credits(inferred(as_test(body)))
    pinned = (lines[line - 1] for each in found if not each.is_shallow for line in each.lines)
    assert found
    assert {line.rpartition("# ")[2] for line in pinned} == set(firm.split())
