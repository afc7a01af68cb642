"""Go as applications use it: commands tested from outside, options, workspaces, frameworks."""

import shutil

import pytest
from go_projects import (
    ADD,
    MODULE,
    assert_as_marked,
    expects,
    go_test,
    mutate,
    notes,
    returning_true,
    statuses,
)

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

FROM_OUTSIDE = {
    **MODULE,
    "cmd/shop/main.go": """
        package main

        import "os"

        var run = func() bool {
            return true // want killed
        }

        func built() bool { return true } // want killed

        func ignored() bool { return true } // want survived

        func copied() bool { return true } // want killed

        func unused() bool { return true } // want not_covered

        func main() {
            ignored()
            for _, isRight := range []bool{run(), built()} {
                for !isRight {
                    os.Exit(1)
                }
            }
        }
    """,
    "cmd/shop/main_test.go": """
        package main

        import ("os"; "os/exec"; "testing")

        func TestMain(m *testing.M) {
            if os.Getenv("COPY") != "" {
                if !copied() { os.Exit(1) }
                return
            }
            m.Run()
        }

        func TestAlsoInProcess(t *testing.T) { built() }

        func TestACopy(t *testing.T) {
            content, _ := os.ReadFile(os.Args[0])
            child := exec.Command(t.TempDir() + "/copy")
            os.WriteFile(child.Path, content, 0o700)
            child.Env, child.Dir = []string{"COPY=1"}, "/"
            if err := child.Run(); err != nil { t.Fatal(err) }
        }
    """,
    "e2e/e2e_test.go": go_test(
        """_, file, _, _ := runtime.Caller(0)
        build := exec.Command("go", "build", "-o", "shop", "../cmd/shop")
        build.Dir = filepath.Dir(file)
        if output, err := build.CombinedOutput(); err != nil { t.Fatal(string(output)) }
        child := exec.Command(build.Dir + "/shop")
        child.Env = []string{}
        """
        + expects("child.Run() == nil"),
        imports=["os/exec", "path/filepath", "runtime"],
        package="e2e",
    ),
}


@pytest.mark.thorough
def test_an_edit_reaches_a_program_that_the_tests_build_or_copy(make_project):
    project = make_project(FROM_OUTSIDE, bare=True)
    assert_as_marked(project, mutate(project, "--mutagens=boolean", "-j2"))


def test_a_test_finds_its_own_file_in_its_working_directory_on_every_worker(make_project):
    names = [f"Step{number}" for number in range(8)]
    source = "".join(f"func {name}() bool {{ return true }} // want survived\n" for name in names)
    test = go_test(
        "; ".join(f"{name}()" for name in names)
        + "; _, file, _, _ := runtime.Caller(0); here, _ := os.Getwd(); "
        + expects('file == here + "/shop_test.go"'),
        imports=["os", "runtime"],
    )
    files = {**MODULE, "shop.go": f"package shop\n{source}", "shop_test.go": test}
    project = make_project(files, bare=True)
    report = mutate(project, "--mutagens=boolean", "-j2")
    assert_as_marked(project, report)
    assert report.json["diagnostics"] == []


def test_the_options_modules_and_files_are_those_of_go_test(make_project):
    source = "package shop\nvar version string\n" + returning_true("Loud", "Short")
    tests = go_test(
        imports=["flag", "os", "strings", "example.com/far"],
        Stamp=expects('version == "1" && far.On && Release()'),
        Flags=expects('testing.Short() && *level == 3 && flag.Arg(0) == "more" && Short()'),
        Deadline="_, has := t.Deadline(); "
        + expects('has && strings.HasSuffix(os.Args[0], "/shop.test")'),
        Loud='for i := 0; i < 10000; i++ { t.Log(strings.Repeat("x", 1000)) }; '
        + expects("Loud()"),
        Device=expects('os.WriteFile("/dev/stderr", []byte("Hello\\n"), 0) == nil'),
    )
    level = 'var level = flag.Int("level", 0, "")\n'
    flags = "-short -tags=extra -buildvcs=false -ldflags=-X=example.com/shop.version=1"
    files = {
        "../../../far/go.mod": "module example.com/far\n",
        "../../../far/far.go": "package far\nconst On = true\n",
        "../../go.work": "go 1.25\nuse ./in/shop\n",
        "go.mod": "module example.com/shop\ngo 1.25\nignore ./junk\n"
        "require example.com/far v0.0.0\nreplace example.com/far => ../../../far\n",
        "shop.go": source,
        "shop_test.go": tests + level,
        "old.go": "//go:build !go1.999\n\npackage shop\n" + returning_true("Release"),
        "new.go": "//go:build go1.999\n\npackage shop\n" + returning_true("Release", "Future"),
        "junk/junk.go": "package junk\nfunc Broken() int { return true }\n",
        "tools/go.mod": "module example.com/tools\n",
        "tools/tools.go": "//go:build extra\n\npackage tools\n" + returning_true("Tool"),
        "tools/tools_test.go": go_test(expects("Tool()"), package="tools", imports=["flag"])
        + level,
        "../goenv": f"GOFLAGS={flags}\n",
    }
    project = make_project(files, "deep/in/shop", bare=True)
    env = {"GOENV": str(project.root.parent / "goenv"), "GOFLAGS": ""}
    arguments = ["./...", "-vet=off", "-level", "3", "-args", "more"]
    report = mutate(project, "--mutagens=boolean", "--", *arguments, env=env)
    assert statuses(report) == dict.fromkeys(["Loud", "Short", "Release", "Tool"], "killed")
    assert not notes(report, "slow-build")


@pytest.mark.thorough
def test_a_test_that_minds_the_counters_costs_a_build_only_for_what_it_reaches(make_project):
    tests = go_test(
        imports=["os", "reflect", "runtime", "strings"],
        Quiet=expects("Quiet() && !testing.Verbose()"),
        Text='text, _ := os.ReadFile("text.go"); '
        + expects('strings.Contains(string(text), "true")'),
        Name="name := runtime.FuncForPC(reflect.ValueOf(handler).Pointer()).Name()\n"
        + expects('strings.HasSuffix(name, ".func1")'),
        Ignores="Ignored()",
    )
    files = {
        "shop.go": "package shop\n" + returning_true("Quiet", "Ignored", "Unused"),
        "text.go": "package shop\n" + returning_true("Text"),
        "shop_test.go": tests + "var handler = func() {}\n",
    }
    report = mutate(make_project({**MODULE, **files}, bare=True), "--mutagens=boolean")
    expected = {"Quiet": "killed", "Text": "killed", "Ignored": "survived", "Unused": "not_covered"}
    assert statuses(report) == expected
    [note] = notes(report, "slow-build")
    assert "to the code: shop_test.go::TestQuiet. " in note


def test_a_check_of_what_earlier_tests_left_is_a_catch(make_project):
    tests = go_test(
        "left = append(left, Later()); atEnd = AtEnd()",
        "for _, each := range left {\n" + expects("each") + "}",
        imports=["os"],
    )
    main = "var left []bool\nvar atEnd = true\n"
    main += "func TestMain(m *testing.M) { m.Run(); if !atEnd { os.Exit(1) } }\n"
    files = {
        "shop.go": "package shop\n" + returning_true("Later", "AtEnd"),
        "a_test.go": tests + main,
    }
    report = make_project({**MODULE, **files}, bare=True).check()
    assert set(report.verdicts().values()) == {"checked"}


@pytest.mark.parametrize(
    ("test", "arguments", "words"),
    [
        pytest.param(
            "time.Sleep(time.Hour)",
            ["--", "-timeout=1s"],
            "hang with no edit made",
            marks=pytest.mark.thorough,
        ),
        (
            'here, _ := os.Getwd(); if strings.Contains(here, "/copy/") { t.Error("THE REASON") }',
            [],
            "pass in the project's folder, and fail in Gaze's copy",
        ),
    ],
)
def test_a_failure_with_no_edit_is_put_down_to_its_cause(make_project, test, arguments, words):
    imports = [name for name in ("time", "os", "strings") if f"{name}." in test]
    files = {"shop.go": ADD, "shop_test.go": go_test(test, imports=imports)}
    refusal = mutate(make_project({**MODULE, **files}, bare=True), *arguments, status=2).stderr
    assert words in refusal
    assert "shop_test.go::Test0" in refusal


@pytest.mark.thorough
def test_the_users_own_command_runs_go_tests(make_project):
    source = "package shop\n" + returning_true("Asserted", "Ignored", "Unused")
    files = {"shop.go": source, "shop_test.go": go_test(expects("Asserted()"), "Ignored()")}
    project = make_project({**MODULE, **files}, bare=True)
    report = project.check("--test-command", "go test -json -vet=off ./...")
    found = {
        name: (report.verdict(name), report.function(name)["line_coverage"])
        for name in report.names
    }
    assert found == {
        "Asserted": ("checked", 100),
        "Ignored": ("unchecked", 100),
        "Unused": ("not_run", 0),
    }
    assert "without running" in project.check("--test-command", "true", status=2).stderr
