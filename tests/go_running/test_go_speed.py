"""What makes Go's runs quick changes no verdict."""

import shutil
import subprocess
from contextlib import closing

import pytest
from go_projects import MODULE, assert_as_marked, expects, go_test, mutate, notes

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


@pytest.mark.parametrize("runner", ["fast", "plain"])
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
    statuses = {"Spins": "timeout", "Blocks": "timeout", "Sleeps": "survived"}
    source = "package shop\n" + "".join(
        f"func {name}() bool {{ return true }} // want {status}\n"
        for name, status in statuses.items()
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
    assert log.read_text() == "spun "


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
