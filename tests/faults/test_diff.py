"""`--diff` picks the same code from anywhere, and never passes for want of an answer."""

import os

import pytest
from commands import MUTATE
from scenarios import PAIR, SIMPLE, UNCHECKED
from support import git

EDITED = PAIR.replace("def ignored(n):\n    return n + 1", "def ignored(n):\n    return 1 + n")


@pytest.fixture
def project(make_project, tmp_path, monkeypatch):
    """One of two projects in a repository, on a branch that has changed `ignored`."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    project = make_project(SIMPLE.files, "repo/apps/my shop")
    neighbour = make_project(SIMPLE.files, "repo/apps/other")
    git(tmp_path / "repo", "init", "-b", "main")
    git(tmp_path / "repo", "add", "-A")
    git(project.root, "commit", "-m", "Start")
    git(project.root, "switch", "-c", "work")
    project.write({"shop.py": EDITED})
    neighbour.write({"shop.py": PAIR.replace("1", "2")})
    git(project.root, "commit", "-am", "Change")
    return project


def test_the_top_of_a_monorepo_and_a_subfolder_give_the_same_code(project, command):
    inside = command.run(project, "--diff=main")
    from_the_top = command.run(project, "--diff=main", "apps/my shop", cwd="../..")
    assert command.verdicts(inside) == command.verdicts(from_the_top) == {"ignored": UNCHECKED}


def test_nothing_changed_passes_a_gate_and_a_bad_ref_does_not(project):
    gate = "--threshold-total=100"
    report = MUTATE.run(project, "--diff=HEAD", gate).json
    assert (report["mutants"], report["summary"]["score"]) == ([], None)
    assert "mian" in MUTATE.run(project, "--diff=mian", gate, status=2).stderr


def test_a_shallow_clone_stops_the_run(project, tmp_path, command):
    origin = (tmp_path / "repo").as_uri()
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", origin, "shallow")
    clone = tmp_path / "shallow/apps/my shop"
    assert "--unshallow" in command.run(project, "--diff=origin/main", cwd=clone, status=2).stderr


FEES = {
    "fees.py": """
        RATE = 2
        LIMIT = 9

        def fee(x):
            return x * RATE

        def label(x):
            return f"n{x}"

        def bystander(x):
            return x + 1
        """,
    "test_fees.py": """
        import fees

        def test_fee():
            assert fees.fee(3) == 6

        def test_bystander():
            assert fees.bystander(1) == 2

        def test_label():
            assert getattr(fees, "la" + "bel")(fees.LIMIT) == "n9"
        """,
}
GO_FEES = {
    "go.mod": "module fees\n\ngo 1.19\n",
    "fees.go": """
        package fees

        const rate = 2

        func Fee(x int) int { return x * rate }

        func Next(x int) int { return x + 1 }

        func Bystander(x int) int { return x - 1 }
        """,
    "fees_test.go": """
        package fees

        import "testing"

        func TestFee(t *testing.T) {
            if Fee(3) < 6 {
                t.Fatal("too low")
            }
        }

        func TestNext(t *testing.T) {
            if Next(1) != 2 {
                t.Fatal("wrong")
            }
        }
        """,
}


def committed(project):
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(project.root, *command)
    return project


def edit(project, file, change):
    project.write({file: change((project.root / file).read_text())})


def test_what_a_deleted_test_reached_counts_as_changed_with_no_cache(make_project):
    project = make_project({**FEES, ".gaze.yaml": "run: {cache: false, jobs: 1}"})
    project.check("--update-baseline")
    edit(committed(project), "test_fees.py", lambda text: text.partition("def test_label")[0])
    before = project.snapshot()
    assert project.check("--diff=HEAD", status=1).names == ["label"]
    project.check("--gate-on-change=HEAD", status=1)
    result = project.gaze("mutate", "--format=json", "--diff=HEAD", "--threshold-total=80")
    assert (result.status, {mutant["line"] for mutant in result.json["mutants"]}) == (1, {2, 8})
    assert project.snapshot() == before


def test_a_changed_constant_counts_for_its_users_and_must_leave_the_tests_passing(make_project):
    project = committed(make_project(FEES))
    edit(project, "fees.py", lambda text: text.replace("RATE = 2", "RATE = 1 + 1"))
    assert project.check("--diff=HEAD", "--static").names == ["fee"]
    edit(project, "fees.py", lambda text: text.replace("1 + 1", "2").replace("9", "8"))
    assert "test_label" in project.check("--diff=HEAD", status=2).stderr


def test_go_follows_a_deleted_test_and_a_constant(make_project):
    project = committed(make_project(GO_FEES))
    edit(project, "fees_test.go", lambda text: text.partition("func TestNext")[0])
    edit(project, "fees.go", lambda text: text.replace("rate = 2", "rate = 3"))
    result = project.check("--diff=HEAD", "--min-contract-coverage=60", status=1)
    assert result.names == ["Fee", "Next"]
