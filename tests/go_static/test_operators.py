"""The mutants of Go code, each shown as the line that it leaves."""

import shutil
import subprocess

import pytest

from gaze.languages.go.language import Go
from gaze.languages.go.source import parse
from gaze.model.project import Project
from gaze.model.settings import Mutate, Settings

HEAD = """package p

import (
\t"fmt"
\t"log"
\t"time"
)

var _, _ = fmt.Sprint, log.Print

type B struct{}

func New() *B { return nil }
func (b *B) Tag(...any) *B { return b }
func (b *B) String(x, y int) *B { return b }
func (b *B) WithLog() *log.Logger { return nil }
func (b *B) Write() (t time.Time) { return }

func f(a, b, c int, x float64, s string, p *int, ok bool, xs []int) (n int) {
"""

# A line of `f`, and after `//` all that the operator makes of it, parted by ` ¦ `.
CASES = {
    "arithmetic": """
        n = a + b // n = a - b ¦ n = a * b ¦ n = a / b ¦ n = a % b
        n = a + 0 // n = a * 0
        n = a+*p // n = a- *p ¦ n = a* *p ¦ n = a/ *p ¦ n = a% *p
        x = x * 1 // x = x + 1 ¦ x = x - 1
        n = a & b * c // n = a & b + c ¦ n = a & b - c ¦ n = a & b / c ¦ n = a & b % c
        n = a * 0 << c // n = (a + 0) << c ¦ n = (a - 0) << c
        s = s + fmt.Sprint(a) + s //
        log.Println(a + b) //
        log.Fatal(a + b) //
        n = a + b /* gooze:ignore arithmetic */ //
    """,
    "comparison": """
        ok = a>-b // ok = a== -b ¦ ok = a!= -b ¦ ok = a< -b ¦ ok = a<= -b ¦ ok = a>= -b
        ok = p != nil // ok = p == nil
        ok = len(s) > 0 // ok = len(s) == 0 ¦ ok = len(s) < 0 ¦ ok = len(s) <= 0 ¦ ok = len(s) >= 0
    """,
    "logical": """
        ok = ok && a > b && ok // ok = (ok || a > b) && ok ¦ ok = ok && a > b || ok
        ok = ok || ok || ok // ok = ok && ok || ok ¦ ok = (ok || ok) && ok
    """,
    "boolean": "ok = true // ok = false",
    "numbers": """
        n = 0x10 // n = 0 ¦ n = 1
        n = a / 2 // n = a / 1
        x = 1.0 // x = 0.0
        _ = [4]int{} //
        switch a { case 0, 5: } // switch a { case 1, 5: } ¦ switch a { case 0, 1: }
    """,
    "unary": """
        n = a-+b // n = a- -b
        n, ok = ^a, !ok // n, ok = a, !ok ¦ n, ok = ^a, ok
        n = -0 //
    """,
    "bitwise": """
        n = a &^ b // n = a & b
        n = a << b // n = a >> b
        n = a + b | c // n = (a + b) & c
    """,
    "increment": "n++ // n--",
    "assignment": """
        n += a // n -= a ¦ n = a
        s += "!" // s = "!"
    """,
    "branch": """
        if ok {} // if !ok {} ¦ if true {} ¦ if false {}
        if v := a; v > 0 {} // if v := a; true || v > 0 {} ¦ if v := a; false && v > 0 {}
        if !ok {} else {n++} // if true {} else {n++} ¦ if false {} else {n++} ¦ if !ok {} else {}
        switch a {case 1: n++} // switch a {case 1: }
        if a > b { log.Print(a) } //
    """,
    "statement": """
        {defer fmt.Println()} // {}
        {v := a; n = v} // {v := a; if false { n = v }}
        {v := a; n = v; _ = v} // {v := a; ; _ = v}
        for ; ok; n++ {} //
    """,
    "loop": """
        for n < a {n++} // for n <= a {n++}
        for range xs {n++; continue} // for range xs {}
        for {if ok {break}} // for {if ok {}}
        n = f(a, b, c, x, s, p, ok, xs) // n = 0
    """,
    "chain": """
        New().Tag(a).Write() // New().Write()
        {v := New(); v.Tag(a).Tag(b)} // {v := New(); v.Tag(b)} ¦ {v := New(); v.Tag(a)}
        New().Tag(a).Tag(a) // New().Tag(a)
        {v := a; New().Tag(v)} // {v := a; if false { _ = v }; New()}
        s = time.Now().UTC().String() // s = time.Now().String()
        New().WithLog().Flags() //
        New().String(a, b) // New()
        New().Write().Add(1) //
        _ = New().Write().Add(1) // _ = New().Write()
        {v := New(); v.Tag(a)} //
    """,
}


def mutants_of(root, code, operators=None, **mutate):
    (root / "p.go").write_bytes(code.encode())
    project = Project(root, Settings(mutate=Mutate(**mutate)), ("p.go",))
    return Go(project).mutants(operators and frozenset(operators))


def mutated_lines(root, line, operator):
    code = f"{HEAD}{line}\nreturn\n}}\n"
    edited = (each.edit.apply(code.encode()) for each in mutants_of(root, code, [operator]).mutants)
    return [each.decode().removeprefix(HEAD).removesuffix("\nreturn\n}\n") for each in edited]


def cases():
    for operator, rows in CASES.items():
        for row in rows.strip().splitlines():
            line, _, expected = row.strip().partition(" //")
            yield operator, line, expected.strip().split(" ¦ ") if expected else []


@pytest.mark.parametrize(("operator", "line", "expected"), list(cases()))
def test_the_mutants_of_a_line(tmp_path, operator, line, expected):
    assert sorted(mutated_lines(tmp_path, line, operator)) == sorted(expected)


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_every_expected_mutant_compiles(tmp_path):
    signature = HEAD[HEAD.index("(a, b") :]
    lines = [line for _, _, expected in cases() for line in expected]
    others = "".join(f"func _{signature}{line}\nreturn\n}}\n" for line in lines)
    (tmp_path / "p.go").write_text(f"{HEAD}return\n}}\n{others}")
    build = subprocess.run(["go", "build", "p.go"], cwd=tmp_path, capture_output=True, text=True)
    assert (build.returncode, build.stderr) == (0, "")


def test_lines_and_line_endings_are_kept(tmp_path):
    body = "if ok &&\na > b {\nfmt.Println(a,\nb)\n} else {\nn++\nn--\n}\nreturn\n}\n"
    raw = (HEAD + body).replace("\n", "\r\n").encode()
    edited = [each.edit.apply(raw) for each in mutants_of(tmp_path, raw.decode()).mutants]
    assert len(edited) == len(set(edited)) > 10
    assert {each.count(b"\r\n") for each in edited} == {raw.count(b"\n")}
    assert not any(parse(each).has_error for each in edited)


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_a_call_on_a_line_of_its_own_is_dropped_and_named_by_that_line(tmp_path):
    body = """v := a
        New().
            Tag("policy", v). // Why.
            Tag(1,
                2).
            Tag(3)
        fmt.Println(New().
            Tag(4), New().
            Tag(5))
        return
    }
    """
    code, top = HEAD + body, HEAD.count("\n")
    found = mutants_of(tmp_path, code, ["chain"]).mutants
    assert [each.line - top for each in found] == [3, 4, 6, 8, 9]
    edited = [each.edit.apply(code.encode()).decode() for each in found]
    assert {(each.count("Tag("), each.count("\n")) for each in edited} == {(5, code.count("\n"))}
    copies = (each[each.index("func f") :].replace("func f", "func _") for each in edited)
    (tmp_path / "p.go").write_text(code + "".join(copies))
    build = subprocess.run(["go", "build", "p.go"], cwd=tmp_path, capture_output=True, text=True)
    assert (build.returncode, build.stderr) == (0, "")


def test_ranges_and_calls_can_be_ignored(tmp_path):
    code = """package p
        func A() {
            //gaze:ignore-start
            a = true
            b = true //gaze:ignore-end
            defer s.stats.Timer(true).WithTag(true).Stop()
            c = track(true) || true
            backtrack(true)
            //gaze:ignore-start
        }
    """
    operators = ["boolean", "statement", "chain"]
    found = mutants_of(tmp_path, code, operators, ignore_calls=("stats.*", "track"))
    assert [each.line for each in found.mutants] == [7, 7, 8, 8]
    assert [(each.code, each.line) for each in found.diagnostics] == [("unpaired-ignore", 9)]


def test_a_function_is_not_left_to_run_off_its_end(tmp_path):
    code = (
        'package p\nfunc f(a int) int {\nswitch a {\ncase 1: return a\ndefault: panic("")\n}\n}\n'
    )
    assert mutants_of(tmp_path, code, ["branch", "statement"]).mutants == []


def test_mutants_know_their_function_and_keep_their_ids(tmp_path):
    code = "package p\nconst On = true\nfunc (s *S) Is() bool { return true }\n"
    found = mutants_of(tmp_path, code).mutants
    assert [(each.function, each.line) for each in found] == [("<module>", 2), ("(*S).Is", 3)]
    moved = mutants_of(tmp_path, "// Package p.\n" + code).mutants
    assert [each.id for each in moved] == [each.id for each in found]


def test_directives_cover_a_function_a_line_or_the_file(tmp_path):
    code = """package p
        //gooze:ignore
        // A is left alone.
        func A() bool {
            return true
        }
        func B() {
            a = true //gooze:ignore boolean
            //gaze:incidental
            b = true
            c = true //gooze:ignore numbers, bolean
            d, e = true, "//gooze:ignore"
            logger.Info(true) //gaze:contract
        }
    """
    found = mutants_of(tmp_path, code, ["boolean"])
    assert [each.line for each in found.mutants] == [11, 12, 13]
    assert [(each.code, each.line) for each in found.diagnostics] == [("unknown-operator", 11)]
    assert mutants_of(tmp_path, "//gooze:ignore\n\n" + code).mutants == []
