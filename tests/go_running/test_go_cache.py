"""A rerun on Go code equals a cold run, and costs what the edit costs."""

import os
import random
import shutil
from dataclasses import replace

import pytest
from go_projects import MODULE, expects, go_test, mutate, returning_true, statuses

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

# For each function, what excuses a wrong result. Only a broken run evaluates it.
EXCUSES = {
    "Assertion": "{Assertion}",
    "Callee": "rules.Lenient()",
    "Helper": "helper()",
    "Constant": "rules.Constant",
    "Embedded": 'rules.Embedded == "true"',
    "Data": 'reads("testdata/lenient")',
    "Above": 'reads("../lenient")',
    "Missing": 'isMissing("strict")',
    "Variable": 'os.Getenv("Variable") != "false"',
    "Early": "rules.Early",
    "Prefix": '!strings.Contains(strings.Join(os.Environ(), " "), "Prefix=f")',
    "Child": 'exec.Command("sh", "-c", "test $Child = true").Run() == nil',
    "Replaced": "sibling.Lenient()",
}
NAMES = [*EXCUSES, "Deleted", "Shown"]
# Each of these concerns one test, so that one cannot hide another.
NARROW = ["Assertion", "Callee", "Helper", "Missing", "Variable", "Deleted", "Shown"]
HELPERS = """
func helper() bool {{
	return {Helper}
}}
func reads(path string) bool {{
	content, _ := os.ReadFile(path)
	return string(content) == "true"
}}
func isMissing(path string) bool {{
	_, err := os.Stat(path)
	return err != nil
}}
func ExampleShown() {{
	fmt.Println(Shown())
	{output}
}}
"""
RULES = """package rules
import (_ "embed"; "os")
const Constant = {Constant}
//go:embed lenient.txt
var Embedded string
var Early = os.Getenv("Ear" + "ly") != "false"
func Lenient() bool {{
	return {Callee}
}}
"""


def files_for(lenient, comment):
    words = {name: str(name in lenient).lower() for name in NAMES}
    tests = {name: expects(f"{name}() || {each.format(**words)}") for name, each in EXCUSES.items()}
    tests |= {"Runs": "Deleted(); Shown()"}
    tests |= {} if "Deleted" in lenient else {"Deleted": expects("Deleted()")}
    imports = ["fmt", "os", "os/exec", "strings", "example.com/shop/rules", "example.com/sibling"]
    output = "" if "Shown" in lenient else "// Output: true"
    return {
        "go.mod": MODULE["go.mod"]
        + "require example.com/sibling v0.0.0\nreplace example.com/sibling => ../sibling\n",
        "shop.go": f"{comment}package shop\n{returning_true(*NAMES)}",
        "shop_test.go": comment
        + go_test(imports=imports, **tests)
        + HELPERS.format(**words, output=output),
        "rules/rules.go": RULES.format(**words),
        "rules/lenient.txt": words["Embedded"],
        "testdata/lenient": words["Data"],
        "../lenient": words["Above"],
        "../sibling/go.mod": "module example.com/sibling\n",
        "../sibling/s.go": f"package sibling\nfunc Lenient() bool {{ return {words['Replaced']} }}",
    }, {name: words[name] for name in ("Variable", "Early", "Prefix", "Child")}


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDIT_SERIES", 1))))
@pytest.mark.thorough
def test_after_each_of_a_series_of_edits_the_verdicts_are_those_of_a_cold_run(make_project, seed):
    chance = random.Random(seed)
    project = make_project({}, "0/shop", bare=True)
    lenient = {name for name in NAMES if chance.random() < 0.5}
    narrow = chance.sample(NARROW, len(NARROW))
    edits = [narrow[:3], narrow[3:], *([name] for name in NAMES if name not in NARROW)]
    for step, names in enumerate([[], *chance.sample(edits, len(edits))], 1):
        lenient ^= set(names)
        if chance.random() < 0.3:
            checkout = project.root.parent.rename(project.root.parent.with_name(str(step)))
            project = replace(project, root=checkout / "shop")
        files, env = files_for(lenient, "/* A\ncomment. */\n" * chance.randrange(3))
        project.write(files)
        (project.root / "strict").unlink(missing_ok=True)
        project.write({} if "Missing" in lenient else {"strict": ""})
        report = mutate(project, "shop.go", "--mutagens=boolean", "-j1", env=env)
        expected = {each: "survived" if each in lenient else "killed" for each in NAMES}
        assert statuses(report) == expected, names
    cold = mutate(project, "shop.go", "--mutagens=boolean", "--no-cache", env=env)
    assert cold.json["mutants"] == report.json["mutants"]


def test_a_rerun_builds_and_runs_only_what_an_edit_touched(make_project, tmp_path):
    log, go = tmp_path / "log", tmp_path / "bin/go"
    # Through syscall, which reports no lookups: the log is no input of the tests.
    logging = f"""
        func logged(t *testing.T, result bool) bool {{
            file, _ := syscall.Open("{log}", syscall.O_WRONLY|syscall.O_APPEND, 0)
            syscall.Write(file, []byte(fmt.Sprint(t.Name(), "=", result, " ")))
            return result
        }}
    """

    def tests(**bodies):
        usual = {"IgnoresA": "logged(t, A())", "IgnoresB": "logged(t, B())"}
        usual |= {"B": expects("logged(t, B())")}
        return go_test(imports=["fmt", "syscall"], **usual | bodies) + logging

    source = "package shop\n" + returning_true("A", "B")
    files = {
        "shop.go": source,
        "shop_test.go": tests(A="logged(t, A())"),
        "other/other.go": "package other\n" + returning_true("C"),
        "other/other_test.go": go_test(expects("C()"), package="other"),
        "../bin/go": f'#!/bin/sh\nprintf "go-$1 " >> {log}\nexec {shutil.which("go")} "$@"\n',
    }
    project = make_project({**MODULE, **files}, bare=True)
    go.chmod(0o755)

    def work_after(change, **expected):
        project.write(change)
        log.write_text("")
        env = {"PATH": f"{go.parent}:{os.environ['PATH']}"}
        report = mutate(project, "--mutagens=boolean", "-j1", "--allow-write", log, env=env)
        assert statuses(report) == {"A": "killed", "B": "killed", "C": "killed"} | expected
        words = log.read_text().split()
        broken = {word.removesuffix("=false") for word in words if word.endswith("=false")}
        return [word for word in words if word.startswith("go-")], broken, len(words)

    work_after({"README.md": ""}, A="survived")
    remarks = {"README.md": "Shop", "shop.go": f"// Remark.\n{source}"}
    assert work_after(remarks, A="survived") == (["go-env"], set(), 1)
    stricter = {"shop_test.go": tests(A=expects("logged(t, A())"))}
    assert work_after(stricter)[:2] == (["go-env", "go-test", "go-test"], {"TestA"})
    assert work_after({"shop_test.go": tests()}, A="survived")[:2] == (["go-env", "go-test"], set())
    # The test that caught it before goes first, so the other is not run with the broken code.
    body = {"shop.go": source.replace("B() bool {\n", "B() bool {\n\t_ = 1\n")}
    assert work_after(body, A="survived")[:2] == (["go-env", "go-test", "go-test"], {"TestB"})
