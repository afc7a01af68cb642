import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest

SHOP = (Path(__file__).parent / "fixtures" / "shop.go.txt").read_bytes()
RUNTIME = (files("gaze.languages.go") / "probe_runtime.go.txt").read_text()
needs_go = pytest.mark.skipif(not shutil.which("go"), reason="needs the Go toolchain")


def sites(go):
    functions = go.analyze(True).functions
    return [(f, effect, site) for f in functions for effect in f.effects for site in effect.sites]


def edits(site):
    for breaks in (part.breaks for part in site.parts if part.breaks):
        yield from (probe.edit for probe in (*breaks.near_misses, *breaks.blunt))
        yield from filter(None, [breaks.observer])


def go_command(root, *arguments):
    result = subprocess.run(["go", *arguments], cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_effects_are_found_where_the_fixture_says_and_nowhere_else(go_project):
    expected = {
        (number, wanted)
        for number, line in enumerate(SHOP.decode().splitlines(), 1)
        for wanted in line.partition("// want ")[2].split("; ")
        if wanted
    }
    found = sites(go_project({"shop.go": SHOP}))
    assert {(site.line, f"{effect.type} {effect.target}") for _, effect, site in found} == expected
    parts = [part for _, _, site in found for part in site.parts]
    assert all(bool(part.breaks) != bool(part.no_probe_reason) for part in parts)


def test_the_parts_of_a_result_are_the_fields_that_the_function_fills_in(go_project):
    code = """
        package shop
        type Line struct{ Name string; Cents int }
        type Bill struct{ First Line; Tax int; Lines []Line; seen map[int]bool }
        func Nested() any { return &Bill{First: Line{"a", 1}, seen: make(map[int]bool)} }
        func Stepwise(n int) (b Bill) {
            b.Tax = 1
            b.Tax += n
            if n > 1 { b.First.Cents = n }
            if n > 2 { b.First.Name = "elsewhere"; return Bill{} }
            return
        }
        func Amended() Bill { b := Stepwise(1); b.Tax = 2; return b }
        func Keyed() map[string]int { m := map[string]int{"a": 1}; m["b"] = 2; return m }
        func Counted(k string) map[string]int { m := map[string]int{"a": 1}; m[k]++; return m }
        func Listed() (all []Line) { for { all = append(all, Line{Cents: 1}) }; return all }
    """
    found = sites(go_project({"a.go": code}))
    assert {f.name: [part.name for part in site.parts] for f, _, site in found} == {
        "Nested": ["First.Name", "First.Cents"],
        "Stepwise": ["Tax", "First.Cents"],
        "Amended": ["result 0", "Tax"],
        "Keyed": ['["a"]', '["b"]'],
        "Counted": ["result 0", '["a"]'],
        "Listed": ["result 0", "[].Cents"],
    }


def test_a_long_chain_of_calls_is_read(go_project):
    code = "package shop\nfunc Build(b *Builder) { b" + ".With()" * 60 + ".Run() }\n"
    assert sites(go_project({"a.go": code})) == []


def test_generic_and_embedded_types_are_followed(go_project):
    code = """
        package shop
        type Set[T comparable] map[T]bool
        type Box[T comparable] struct{ seen Set[T] }
        type Crate[T comparable] struct{ Box[T] }
        func (s Set[T]) Mark(v T) { s[v] = true }
        func (c *Crate[T]) Take(v T) { c.seen.Mark(v) }
    """
    found = sites(go_project({"a.go": code}))
    assert [(f.name, e.target) for f, e, _ in found] == [
        ("(Set).Mark", "s"),
        ("(*Crate).Take", "c.seen"),
    ]


@needs_go
def test_every_probe_compiles_and_keeps_its_lines(go_project, tmp_path):
    copies = []
    for function, _, site in sites(go_project({"shop.go": SHOP})):
        for edit in edits(site):
            lines = edit.apply(SHOP).decode().splitlines()
            assert len(lines) == len(SHOP.splitlines())
            edited = "\n".join(lines[function.line - 1 : function.end_line])
            edited = edited.replace("var Deploy", "var _")
            copies.append(edited.replace(f" {function.short_name}(", f" copy{len(copies)}(", 1))
    (tmp_path / "shop.go").write_text("\n".join([SHOP.decode(), *copies, ""]))
    (tmp_path / "probe.go").write_text("package shop\n" + RUNTIME)
    assert len(copies) > 80
    go_command(tmp_path, "build", "-gcflags=-e", ".")


@needs_go
def test_the_runtime_alters_a_copy_and_keeps_its_type(go_project, tmp_path):
    main = """
        package main
        import "fmt"
        type point struct{ x int; name string }
        func main() {
            list, record, table := []int{1, 2}, &point{1, "a"}, map[string]bool{"k": true}
            for how := gazeProbeHigher; how <= gazeProbeEmpty; how++ {
                l, r, t := list, record, table
                gazeProbeAlter(&l, how); gazeProbeAlter(&r, how); gazeProbeAlter(&t, how)
                fmt.Println(l, r, t)
            }
            var none error
            some := fmt.Errorf("real")
            gazeProbeAlter(&none, gazeProbeOtherError); gazeProbeAlter(&some, gazeProbeOtherError)
            fmt.Println(list, record, table, none, some)
            garbled, skipped := fmt.Printf, fmt.Printf
            gazeProbeGarble(&garbled); gazeProbeSkip(&skipped)
            garbled("%d", 1); skipped("lost")
        }
    """
    go_project({"main.go": main, "probe.go": "package main\n" + RUNTIME})
    assert go_command(tmp_path, "run", ".").splitlines() == [
        "[1 3] &{2 b} map[k:false]",
        "[1] &{0 b} map[]",
        "[] <nil> map[]",
        "[1 2] &{1 a} map[k:true] <nil> gaze probe",
        "2",
    ]


def test_signals(go_project):
    code = """
        package shop
        import "log"
        type Sizer interface{ Size() int }
        type Box struct{ n int }
        var ErrFull error
        // NewBox returns a box.
        func NewBox() *Box { log.Print(); return &Box{used()} }
        func (b *Box) Size() int { return 1 }
        // Grow returns nothing.
        func (b *Box) Grow() { b.n++ }
        func used() int { return 1 }
        func unused() error { return ErrFull }
        func told() int { return 1 } //gaze:incidental
    """
    user = 'package main\nimport s "example.com/shop"\nfunc main() { s.NewBox() }\n'
    readme = "`Box.Size` returns the size.\n"
    found = sites(go_project({"a.go": code, "cmd/main.go": user, "README.md": readme}))
    signals = {
        (function.short_name, effect.type): {
            s.source: s.weight for s in effect.classification.signals
        }
        for function, effect, _ in found
    }
    assert signals == {
        ("NewBox", "ReturnValue"): {"visibility": 14, "caller": 5, "naming": 10, "godoc": 15},
        ("NewBox", "LogWrite"): {"effect_kind": -30},
        ("Size", "ReturnValue"): {"interface": 30, "visibility": 14, "godoc": 15},
        ("Grow", "ReceiverMutation"): {"visibility": 14, "godoc_keyword_indirect": 5},
        ("used", "ReturnValue"): {"caller": 5},
        ("unused", "ErrorReturn"): {},
        ("unused", "SentinelError"): {"naming": 30},
        ("told", "ReturnValue"): {"override": -100},
    }
