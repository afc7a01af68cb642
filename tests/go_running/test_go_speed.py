"""What makes Go's runs quick changes no verdict."""

import shutil
import subprocess
from contextlib import closing

import pytest
from go_projects import (
    MODULE,
    assert_as_marked,
    expects,
    go_test,
    mutate,
    notes,
    returning_true,
    statuses,
)

from gaze.engine.go_watch import DEADLOCKED
from gaze.engine.sandbox import Limits, Sandbox

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

TABLES = """
    package shop

    import "fmt"

    var first = table[len("")][len("")]

    type row [2]uint8

    var table = [...]*row{
        {1}, // want killed
        {'B' - 'A', 'a'},
    }

    var entries = []struct {
        size int
    }{{1}} // want survived

    var codes = map[int]string{1: "a"} // want killed

    var least = []uint8{1 - '\\x01'} // want error

    var sizes = []int{size{1}.plus(1)} // want survived

    type size struct{ n int }

    func (s size) plus(n int) int { return s.n + n }

    var shown = fmt.Sprint(colour(""))

    var bright = []int{1} // want killed

    type colour string

    func (colour) String() string { return fmt.Sprint(bright) }
"""


@pytest.mark.parametrize("runner", ["fast", pytest.param("plain", marks=pytest.mark.thorough)])
def test_initial_values_are_judged_as_by_hand(make_project, runner):
    test = go_test(expects('first == 1 && codes[1] == "a" && shown != "[0]"'))
    project = make_project({**MODULE, "shop.go": TABLES, "shop_test.go": test}, bare=True)
    report = mutate(project, "--mutagens=numbers", f"--runner={runner}", "-j1")
    assert_as_marked(project, report)
    assert not notes(report, "slow-build")


def test_one_build_serves_a_long_table(make_project):
    row, codes = "1, " * 400, "".join(f'{n}: "{"a" * 99}", ' for n in range(1, 22))
    source = f"""
        package shop
        var table = [...]byte{{ {row[:63]} /* {row} */ }} // want survived
        var codes = map[int]string{{ {codes} }} // want survived
    """
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": go_test("")}, bare=True)
    report = mutate(project, "--mutagens=numbers", "-j1")
    assert_as_marked(project, report)
    assert (len(report.json["mutants"]), notes(report, "slow-build")) == (42, [])


@pytest.mark.parametrize("runner", ["fast", "plain"])
@pytest.mark.thorough
def test_a_hang_is_cut_in_one_turn_and_a_wait_is_not(make_project, tmp_path, runner):
    log = tmp_path / "log"
    log.write_text("")
    wanted = {"Spins": "timeout", "Blocks": "timeout", "Sleeps": "survived"}
    source = "package shop\n" + "".join(
        f"func {name}() bool {{ return true }} // want {status}\n"
        for name, status in wanted.items()
    )
    opened = f'file, _ := os.OpenFile("{log}", os.O_APPEND|os.O_WRONLY, 0)'
    test = go_test(
        f'if !Spins() {{ {opened}; file.WriteString("spun "); for {{}} }}',
        # With `net`, C is linked, and Go no longer finds a deadlock itself.
        "if !Blocks() { <-make(chan net.IP) }",
        "if !Sleeps() { <-time.After(300 * time.Millisecond) }",
        imports=["net", "os", "time"],
    )
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": test}, bare=True)
    options = "--mutagens=boolean", f"--runner={runner}", "--allow-write", log, "-j1"
    assert_as_marked(project, mutate(project, *options))
    # The fast runner first tries it briefly.
    assert 1 <= log.read_text().count("spun") <= (2 if runner == "fast" else 1)


def test_a_deadlock_ends_a_program_that_links_c(tmp_path):
    source = 'package main\nimport "net"\nfunc main() { <-make(chan net.IP) }\n'
    (tmp_path / "main.go").write_text(source)
    subprocess.run(["go", "build", "-ldflags=-s -w", "main.go"], cwd=tmp_path, check=True)
    with closing(Sandbox(Limits(None, 4 << 30), tmp_path / "log")) as sandbox:
        sandbox.start([str(tmp_path / "main")], tmp_path, {}, 30, (), 30, None, 30)
        # Without a C compiler, Go finds it.
        assert sandbox.wait() == DEADLOCKED or "all goroutines are asleep" in sandbox.log_tail()


def test_a_test_that_is_slow_to_fail_goes_last(make_project, tmp_path):
    count = tmp_path / "counts/failures"
    count.parent.mkdir()
    tests = go_test(
        imports=["os", "time"],
        Dear=f"""if All() {{ return }}
            file, _ := os.OpenFile("{count}", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
            file.WriteString(".")
            time.Sleep(300 * time.Millisecond)
            t.Fail()""",
        Quick=expects("All()"),
    )
    source = f"package shop\nfunc All() bool {{ return {' && '.join(['true'] * 8)} }}\n"
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": tests}, bare=True)
    report = mutate(project, "--mutagens=boolean", "-j1", "--allow-write", count.parent)
    assert [each["status"] for each in report.json["mutants"]] == ["killed"] * 8
    assert len(count.read_text()) <= 3


REPEATS = """
    package shop

    import "sync"

    func Plain() bool { return true } // want killed

    func Loose() bool { return true } // want survived

    func Once() bool { return true } // want survived

    func Inner() bool { return true } // want killed

    func Crash() bool { return true } // want killed

    var Kept = sync.OnceValue(func() bool { return kept() })

    func kept() bool { return true } // want killed

    var Runs int
"""


def test_a_test_that_is_not_the_same_each_time_in_one_process_is_judged_as_by_hand(make_project):
    tests = go_test(
        Plain=expects("Plain()"),
        Loose="Loose()",
        Once="Once(); Runs++; " + expects("Runs == 1"),
        Outer="TestLoose(t); " + expects("Inner()"),
        Crash='if !Crash() { panic("no") }',
        Kept=expects("Kept()"),
    )
    project = make_project({**MODULE, "shop.go": REPEATS, "shop_test.go": tests}, bare=True)
    report = mutate(project, "--mutagens=boolean", "-j1")
    assert_as_marked(project, report)
    assert not notes(report, "unsteady-test")


def test_a_test_whose_course_varies_alone_does_not_bring_in_the_others(make_project, tmp_path):
    log = tmp_path / "log"
    log.write_text("")
    varying = f"""runs, _ := os.ReadFile("{log}")
        os.WriteFile("{log}", append(runs, '.'), 0)
        if len(runs)%2 == 0 {{ t.Log() }}"""
    files = {"shop.go": "package shop\n" + returning_true("F", "G")}
    files["shop_test.go"] = go_test(imports=["os"], Loose="F(); G()", Varying=varying)
    project = make_project({**MODULE, **files}, bare=True)
    report = mutate(project, "--mutagens=boolean", "--allow-write", log)
    assert statuses(report) == {"F": "survived", "G": "survived"}
    # With the others, then alone until it took the same course; never under an edit.
    assert log.read_text() == "..."


def test_one_process_shows_a_catch(make_project, tmp_path):
    log = tmp_path / "log"
    log.write_text("")
    opened = f'file, _ := os.OpenFile("{log}", os.O_APPEND|os.O_WRONLY, 0)'
    noting = f"if !F() {{ {opened}; fmt.Fprintln(file, os.Getpid()); t.Fail() }}"
    files = {"shop.go": "package shop\n" + returning_true("F")}
    files["shop_test.go"] = go_test(noting, imports=["fmt", "os"])
    project = make_project({**MODULE, **files}, bare=True)
    assert statuses(mutate(project, "--mutagens=boolean", "--allow-write", log)) == {"F": "killed"}
    failures = log.read_text().split()
    assert (len(failures), len(set(failures))) == (3, 1)


@pytest.mark.thorough
def test_a_hang_hides_no_assertion_that_comes_before_it(make_project):
    source = "package shop\nfunc Total() int { return 3 }\n"
    tests = go_test(Stuck="if Total() != 3 { select {} }")
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": tests}, bare=True)
    assert project.check("-j1").verdict("Total") == "crash_only"

    slow = "time.Sleep(300 * time.Millisecond); " + expects("Total() == 3")
    project.write({"first_test.go": go_test(imports=["time"], Slow=slow)})
    assert project.check("-j1").verdict("Total") == "checked"


def test_workers_take_turns_at_a_fixed_port(make_project, fixed_port):
    address = f'"127.0.0.1:{fixed_port}"'
    names = "A", "B", "C", "D"
    # It does not say why it fails.
    body = f"""{"; ".join(f"{name}()" for name in names)}
        if server, err := net.Listen("tcp", {address}); err != nil {{ t.Fail() }} else {{
            time.Sleep(100 * time.Millisecond); server.Close()
        }}"""
    files = {"shop.go": "package shop\n" + returning_true(*names)}
    files["shop_test.go"] = go_test(body, imports=["net", "time"])
    report = mutate(make_project({**MODULE, **files}, bare=True), "--mutagens=boolean", "-j4")
    assert statuses(report) == dict.fromkeys(names, "survived")
    assert not notes(report, "unsteady-test")
