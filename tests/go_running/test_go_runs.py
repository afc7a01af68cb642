"""Go edits are judged as they would be by hand, with the real toolchain."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest
from go_projects import ADD, MODULE, assert_as_marked, expects, go_test, mutate
from support import finish

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

DELICATE = {
    **MODULE,
    "shop.go": """
        package shop

        import "runtime"

        const Open = true // want killed

        var table = build()

        func build() bool { return true } // want killed

        func Case(n int) string {
            switch {
            case (n > 0) == true: // want killed
                return "positive"
            }
            return "other"
        }

        type Box[T any] struct{ item T }

        func (Box[T]) Empty(_ int, rest ...string) bool { return false } // want killed

        func First[T any](T, T) bool { return true } // want survived

        func Rescue(rescued *bool) {
            if recover() != nil {
                *rescued = true // want killed
            }
        }

        func Caller() (line int) {
            _, _, line, _ = runtime.Caller(1)
            _ = true // want survived
            return
        }

        var seen map[bool]int

        func Fill() { seen = map[bool]int{true: 1} } // want killed

        func Child() bool { return true } // want killed

        func Untested() bool { return true } // want not_covered

        func Twice() map[bool]int { return map[bool]int{Open: 1} }
    """,
    "shop_test.go": go_test(
        expects("Open && table"),
        expects('Case(1) == "positive"'),
        expects("!Box[int]{}.Empty(1)") + "; First(1, 2)",
        "var r bool; func() { defer Rescue(&r); panic(1) }(); " + expects("r"),
        "_, _, line, _ := runtime.Caller(0); " + expects("Caller() == line"),
        "Fill()",
        expects("seen[true] == 1"),
        imports=["runtime"],
    ),
    "child_test.go": """
        package shop

        import ("os"; "os/exec"; "testing")

        func TestInAChild(t *testing.T) {
            if os.Getenv("CHILD") != "" {
                if !Child() { t.Fatal("wrong") }
                return
            }
            child := exec.Command(os.Args[0], "-test.run=TestInAChild")
            child.Env = []string{"CHILD=1", "TMPDIR=" + os.TempDir()}
            if err := child.Run(); err != nil { t.Fatal(err) }
        }
    """,
}


@pytest.mark.parametrize("runner", ["fast", "plain"])
@pytest.mark.thorough
def test_verdicts_hold_for_code_that_a_switch_could_disturb(make_project, runner):
    project = make_project(DELICATE, bare=True)
    before = project.snapshot()
    report = mutate(project, "--mutagens=boolean", f"--runner={runner}")
    assert_as_marked(project, report)
    assert project.snapshot() == before


def test_an_edit_that_does_not_compile_is_an_error(make_project):
    source = """
        package shop

        var Greeting = name() + name() // want error

        func Reached() string { return name() + name() } // want error

        func Unreached() string { return name() + name() } // want error

        func Sum() int { return count() + count() } // want survived
    """
    files = {
        "shop.go": source,
        "types.go": 'package shop\nfunc name() string { return "a" }\n'
        "func count() int { return 3 }\n",
        "shop_test.go": go_test("Reached(); Sum()"),
    }
    project = make_project({**MODULE, **files}, bare=True)
    assert_as_marked(project, mutate(project, "--mutagens=arithmetic"))


def test_packages_are_judged_by_every_test_that_reaches_them(make_project):
    make_project(
        {
            "go.mod": "module example.com/rates\ngo 1.22\n",
            "r.go": "package rates\nconst On = true\n",
        },
        "dist/rates",
        bare=True,
    )
    project = make_project(
        {
            "go.mod": MODULE["go.mod"]
            + "require example.com/rates v0.0.0\nreplace example.com/rates => ../rates\n",
            "inner/inner.go": "package inner\nfunc Ok() bool { return true } // want killed\n",
            "inner/tagged.go": "//go:build extra\npackage inner\n"
            "func Tagged() bool { return true } // want killed\n",
            "alone/alone.go": "package alone\nfunc Ok() bool { return true } // want not_covered\n",
            "cmd/shop/main.go": "package main\nfunc main() {}\n"
            "func ok() bool { return true } // want killed\n",
            "cmd/shop/testdata/yes": "yes",
            "cmd/shop/main_test.go": go_test(
                expects("ok() && rates.On"),
                expects("inner.Ok() && inner.Tagged()"),
                'if _, err := os.Stat("testdata/yes"); err != nil { t.Fatal(err) }',
                imports=["os", "example.com/rates", "example.com/shop/inner"],
                package="main",
            ),
        },
        "dist/shop",
        bare=True,
    )
    report = mutate(project, "--mutagens=boolean", "--", "-tags", "extra")
    assert_as_marked(project, report)
    killers = {m["file"]: m["killed_by"] for m in report.json["mutants"]}
    assert killers["inner/inner.go"] == "cmd/shop/main_test.go::Test1"


def test_runaways_are_stopped_and_nothing_outside_is_written(make_project, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("keep")
    source = "package shop\n" + "".join(
        f"func {name}() bool {{ return true }} // want {status}\n"
        for name, status in [
            ("Spins", "timeout"),
            ("Blocks", "timeout"),
            ("Deletes", "error"),
            ("Empties", "survived"),
            ("After", "survived"),
        ]
    )
    test = go_test(
        "for !Spins() {}",
        "if !Blocks() { <-make(chan int) }",
        f'if !Deletes() {{ if err := os.Remove("{precious}"); err != nil {{ t.Fatal(err) }} }}',
        'After(); if _, err := os.Stat("go.mod"); err != nil { t.Fatal(err) }',
        'if !Empties() { os.Remove("go.mod"); os.RemoveAll(os.Getenv("HOME")) }',
        imports=["os"],
    )
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": test}, bare=True)
    before = project.snapshot()
    assert_as_marked(project, mutate(project, "--mutagens=boolean"))
    assert (project.snapshot(), precious.read_text()) == (before, "keep")


def test_check_tells_an_assertion_from_a_crash_and_counts_as_go_does(make_project):
    source = """
        package shop

        func Asserted(n int) int { return n }

        func Ignored(n int) int {
            if n > 9 {
                n++
            }
            return n
        }

        func Index() int { return 0 }

        func Untested() int { return 1 }
    """
    test = go_test("_ = []int{1}[Index()]", expects("Asserted(1) == 1"), "Ignored(1)")
    project = make_project({**MODULE, "shop.go": source, "shop_test.go": test}, bare=True)
    report = project.check()
    verdicts = {name: report.verdict(name) for name in report.names}
    assert verdicts == {
        "Asserted": "checked",
        "Ignored": "unchecked",
        "Index": "crash_only",
        "Untested": "not_run",
    }
    profile = project.scratch / "cover.out"
    script = f"go test -coverprofile={profile} . && go tool cover -func={profile}"
    printed = subprocess.check_output(script, shell=True, cwd=project.root, text=True)
    theirs = {name: float(n) for name, n in re.findall(r":\d+:\s+(\w+)\s+([\d.]+)%", printed)}
    assert theirs == {n: round(report.function(n)["line_coverage"], 1) for n in report.names}


def test_a_failing_test_stops_the_run_with_its_own_output_unless_it_is_left_out(make_project):
    loud = 'for i := 0; i < 999; i++ { fmt.Println("NOISE") }'
    test = go_test(loud, 't.Error("THE REASON")', "Add(1, 1)", "panic(1)", imports=["fmt"])
    project = make_project({**MODULE, "shop.go": ADD, "shop_test.go": test}, bare=True)
    refusal = mutate(project, status=2).stderr
    assert "shop_test.go::Test1, shop_test.go::Test3" in refusal
    assert "shop_test.go:8: THE REASON" in refusal and "NOISE" not in refusal
    report = mutate(project, "--mutagens=arithmetic", "--skip-failing")
    assert {mutant["status"] for mutant in report.json["mutants"]} == {"survived"}
    assert "no tests" in mutate(project, "--", "-run", "Nothing", status=2).stderr


def test_a_test_that_starts_failing_kills_nothing(make_project, tmp_path):
    counter = tmp_path / "runs"
    counter.write_text("")
    count = (
        f'runs, _ := os.ReadFile("{counter}"); os.WriteFile("{counter}", append(runs, 0), 0o600)'
    )
    test = go_test(f"Add(1, 1); {count}; " + expects("len(runs) < 4"), imports=["os"])
    project = make_project({**MODULE, "shop.go": ADD, "shop_test.go": test}, bare=True)
    result = mutate(project, "--mutagens=arithmetic", "-j1", "--allow-write", counter, status=2)
    assert "Test0" in result.stderr


def test_killing_gaze_ends_a_go_test(make_project, tmp_path):
    noted = tmp_path / "pid"
    noted.write_text("")
    body = (
        f'os.WriteFile("{noted}", []byte(fmt.Sprint(os.Getpid())), 0o600); time.Sleep(time.Minute)'
    )
    test = go_test(body, imports=["fmt", "os", "time"])
    project = make_project({**MODULE, "shop.go": ADD, "shop_test.go": test}, bare=True)
    process = project.start("mutate", "--allow-write", noted)
    while not noted.read_text() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGKILL)
    finish(process)
    with pytest.raises(ProcessLookupError):
        for _ in range(200):
            os.kill(int(noted.read_text()), 0)
            time.sleep(0.05)


def test_without_go_the_static_commands_work_and_the_others_say_what_to_install(make_project):
    test = go_test(expects("Add(1, 1) == 2"))
    project = make_project({**MODULE, "shop.go": ADD, "shop_test.go": test}, bare=True)
    assert project.check("--static", env={"PATH": ""}).verdict("Add") == "checked"
    assert "install Go" in project.check(env={"PATH": ""}, status=2).stderr


def test_one_repository_holds_both_languages(make_project):
    project = make_project(
        {
            "tool.py": "def add(a, b):\n    return a + b\n",
            "test_tool.py": "import tool\ndef test_add():\n    tool.add(1, 2)\n",
            "go.work": "go 1.22\nuse ./service\n",
            "service/go.mod": MODULE["go.mod"],
            "service/shop.go": ADD,
            "service/shop_test.go": go_test(expects("Add(1, 1) == 2")),
        }
    )
    report = project.check("./...")
    assert (report.verdict("add"), report.verdict("Add")) == ("unchecked", "checked")


def test_a_package_that_does_not_compile_is_named_and_passes_no_gate(make_project):
    project = make_project(
        {
            **MODULE,
            "shop.go": ADD,
            "shop_test.go": go_test(expects("Add(1, 2) == 3")),
            "bad/bad.go": "package worse\n\nfunc One() int { return missing }\n",
            "bad/bad_test.go": go_test(expects("One() == 1"), package="worse"),
        },
        bare=True,
    )
    quality = project.gaze("quality", "--format=json").json
    assert quality["quality_summary"]["ssa_degraded_packages"] == ["example.com/shop/bad"]
    assert [(d["file"], d["line"]) for d in quality["diagnostics"]] == [("bad/bad.go", 3)]
    assert "--skip-failing" in project.check(status=2).stderr
    report = project.check("--skip-failing", "--min-contract-coverage=1", status=2)
    assert (report.verdict("Add"), report.verdict("One")) == ("checked", "unknown")
    crap = project.gaze("crap", "--format=json", "--skip-failing").json
    assert crap["summary"]["ssa_degraded_packages"] == ["example.com/shop/bad"]
    rows = [(row["package"], row["line_coverage"]) for row in crap["scores"]]
    assert rows == [("worse", None), ("shop", 100)]
