import ast
import random
import sys
import warnings
from pathlib import Path

import pytest

from gaze.languages.python.language import Python
from gaze.languages.python.operators.catalogue import CATALOGUE
from gaze.model.mutant import OPERATORS
from gaze.model.project import Project
from gaze.model.settings import Mutate, Settings

FIXTURES = Path(__file__).parent / "fixtures" / "operators"


@pytest.fixture
def mutated(tmp_path):
    def run(content, operators=None, **mutate):
        raw = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "shop.py").write_bytes(raw)
        project = Project(tmp_path, Settings(mutate=Mutate(**mutate)), ("shop.py",))
        return Python(project).mutants(operators and frozenset(operators))

    return run


def applied(mutant, text):
    return mutant.edit.apply(text.encode()).decode()


@pytest.mark.parametrize("name", ["mutated", "left_alone"])
def test_each_line_has_exactly_the_mutants_written_beside_it(mutated, name):
    text = (FIXTURES / f"{name}.txt").read_text(encoding="utf-8")
    expected = [
        (number, mutant)
        for number, line in enumerate(text.splitlines(), 1)
        for mutant in line.partition("  #: ")[2].split(" ¦ ")
        if mutant
    ]
    found = []
    for each in mutated(text).mutants:
        code = applied(each, text).splitlines()[each.line - 1].partition("  #")[0].strip()
        found.append((each.line, f"{each.operator} {code}"))
    assert set(found) == set(expected)
    assert len(found) == len(expected)


def test_the_catalogue_has_every_operator():
    assert tuple(each.name for each in CATALOGUE) == OPERATORS


def expression(dice, depth):
    if depth == 0:
        return dice.choice(["a", "b.c", "0", "1", "2.5", "'é'", "True", "None", "f'{a}'", "a[1]"])
    x, y = expression(dice, depth - 1), expression(dice, dice.randrange(depth))
    symbols = "+ - * / // % ** & | ^ << >> < == and or in is".split()  # noqa: SIM905
    symbol = dice.choice([*symbols, "not in", "is not"])
    binary = [f"{x} {symbol} {y}", f"({x}){symbol}({y})", f"({x}  # a + (b)\n {symbol} {y})"]
    others = [f"-{x}", f"(not({x}))", f"g({x}, k={y})", f"g(\n k={x},\n **{y}\n)", f"(w := {x})"]
    others += [f"({x} if {y} else a)", f"(lambda: {x})", f"(yield {x})", f"[a for a in b if {x}]"]
    others += [f"g({x}).h({y})\\\n.k()", f'rf"""é{{{{\n{{ {x} }}{{a:{{ {y} }}}}"""'] * 2
    return dice.choice(binary * 4 + others)


def program(dice):
    shapes = ["return({})", "v = {}", "a += {}", "b.c = {}; g()", "if {}: raise b", "g({})"]
    shapes += ["for a in {}: break", "while {}: continue", "assert {}"]
    lines = [dice.choice(shapes).format(expression(dice, dice.randrange(4))) for _ in range(2)]
    return "def f(a, b=1):\n" + "".join(f"    {line}\n" for line in lines)


def is_generator(text):
    namespace = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(text, namespace)
    return bool(namespace["f"].__code__.co_flags & 0x20)


def shape(node):
    """The tree without its binary operators."""
    children = [each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.operator)]
    return type(node), [shape(each) for each in children]


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_mutants_of_random_programs_compile_differ_and_keep_their_grouping(mutated):
    dice, checked = random.Random(7), 0
    for _ in range(300):
        text = program(dice)
        try:
            generates = is_generator(text)
        except SyntaxError:
            continue
        tree, found = ast.parse(text), mutated(text).mutants
        codes = [applied(each, text) for each in found]
        assert len(set(codes)) == len({each.id for each in found}) == len(found), text
        for mutant, code in zip(found, codes, strict=True):
            assert is_generator(code) == generates, code
            assert ast.dump(ast.parse(code)) != ast.dump(tree), code
            if mutant.operator in ("arithmetic", "bitwise"):
                assert shape(ast.parse(code)) == shape(tree), (text, code)
        checked += len(found)
    assert checked > 1500


@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [("\ufeff", "utf-8", "\n"), ("", "utf-8", "\r\n"), ("# coding: latin-1\n", "latin-1", "\n")],
)
def test_encodings_and_line_endings_change_no_mutant(mutated, head, encoding, newline):
    text = "X = g('é', 1 + a)\ndef f(a):\n    return g(\n        k=a,\n        é=a * 2,\n    )\n"

    def stored(code):
        return (head + code).replace("\n", newline).encode(encoding)

    expected = [stored(applied(each, text)) for each in mutated(text).mutants]
    assert [each.edit.apply(stored(text)) for each in mutated(stored(text)).mutants] == expected
    assert len(expected) == 8


def test_fields_are_found_in_joined_and_multiline_strings(mutated):
    text = (
        "def f(a):\r\n  return ('é{a + a}'  # f'{a + a}'\r\n"
        "   f\"\\N{BULLET}é{a + a}\" F'''\r\n é {a + a=} {(a\r\n + a)} {f\"{a + a}\"}''')\r\n"
    )
    found = mutated(text, ["arithmetic"]).mutants
    signs = [at for at, byte in enumerate(text.encode()) if byte == ord("+")]
    assert [(m.edit.start, m.line) for m in found] == [*zip(signs[2:], (3, 4, 5, 5), strict=True)]


def test_ranges_and_calls_can_be_ignored_and_no_other_mutant_is_renamed(mutated):
    text = """\
async def f(self, a):
    a = [2,
         # gaze: ignore-start numbers -- a table
         2, True,
         # gaze: ignore-end
         2]
    # gaze: ignore-start
    g(2)
    # gaze: ignore-end
    await self.stats.timer(2).stop(2)
    g(track(2), f"{track(2)}")
    backtrack(2)
"""
    found = mutated(text, ["numbers", "boolean", "chain"], ignore_calls=("stats.*", "track"))
    assert [m.line for m in found.mutants] == [2, 4, 6, 12]
    assert found.diagnostics == []
    everything = mutated(text.replace("gaze:", "")).mutants
    assert {m.id for m in found.mutants} < {m.id for m in everything}
    deleted = mutated(text, ["statement"], ignore_calls=("stats.*", "track")).mutants
    assert [m.line for m in deleted] == [2, 11, 12]


def test_half_a_range_ignores_nothing_and_is_reported(mutated):
    found = mutated("# gaze: ignore-end\n# gaze: ignore-start\nX = 2\n")
    assert len(found.mutants) == 1
    assert {(d.code, d.line) for d in found.diagnostics} == {("unpaired-ignore", n) for n in (1, 2)}


def test_long_chains_are_mutated(mutated):
    branches = "".join(f"    elif a == {n}: g()\n" for n in range(400))
    text = f"def f(a):\n    if a: g()\n{branches}    return {' + '.join(['a'] * 600)}\n"
    operators = [each.operator for each in mutated(text).mutants]
    assert (operators.count("comparison"), operators.count("arithmetic")) == (400, 599)


def test_ids_survive_edits_elsewhere_and_the_choice_of_operators(mutated):
    text = "def f(a):\n    return a + a + 2\n"
    before = [each.id for each in mutated(text, ["arithmetic"]).mutants]
    after = mutated("def g(a):\n    return a + a\n\n" + text).mutants
    assert [m.id for m in after if (m.function, m.operator) == ("f", "arithmetic")] == before
    assert len(set(before)) == 2


def test_a_mutant_names_its_innermost_function(mutated):
    text = (
        "A = 2\nclass C:\n    b = 2\n    @d.setter\n    def d(self, e=2):\n"
        "        @wrap(2)\n        def inner(): return lambda: 2\n"
    )
    assert [each.function for each in mutated(text, ["numbers"]).mutants] == [
        *("<module>", "C", "C.d.setter"),
        *["C.d.setter.inner"] * 2,
    ]


TRACED = """\
@wrap(
    seen(2)
)
def f(
    a=seen(3),
):
    try:
        if not a:
            pass
        elif (
            seen(4)
        ):
            raise KeyError
    except (
        seen(5) and KeyError
    ):
        match a:
            case _ if (
                seen(6)
            ):
                return [seen(7)
                        for _ in "a"]
f()
"""


def test_a_mutants_lines_hold_the_line_that_is_traced_when_it_runs(mutated):
    traced, line_of = [], {}

    def trace(frame, event, _):
        if event == "line" and frame.f_code.co_filename == "shop.py":
            traced.append(frame.f_lineno)
        return trace

    def seen(number):
        line_of[number] = traced[-1]
        return number

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        exec(compile(TRACED, "shop.py", "exec"), {"seen": seen, "wrap": lambda _: lambda f: f})
    finally:
        sys.settrace(previous)
    edits = [each.edit for each in mutated(TRACED, ["numbers"]).mutants]
    spans = [(edit.first_line, edit.last_line) for edit in edits]
    assert spans == [(1, 5), (1, 5), (10, 11), (14, 15), (18, 19), (21, 22)]
    assert all(first <= line_of[n] <= last for n, (first, last) in enumerate(spans, 2))


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("def f(:\n", "syntax-error", "Could not analyse"),
        ("import a\nX = a  # gaze: ignore numbrs\n", "unknown-operator", "mean `numbers`?"),
        ("# gaze: ignore\n\nX = 1\n", "not-mutated", "`# gaze: ignore`: this file"),
        ("import a\ndef f():  # gaze: incidental\n    a()\n", "not-mutated", "incidental`: f."),
        ("if __name__ == '__main__':\n    def f(): a()\n", "not-mutated", '"__main__"`: f.'),
    ],
)
def test_what_is_skipped_or_misspelled_is_reported(mutated, text, code, words):
    found = mutated(text)
    assert found.mutants == []
    assert [(each.code, words in each.message) for each in found.diagnostics] == [(code, True)]
