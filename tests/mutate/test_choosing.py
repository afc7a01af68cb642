"""Which mutants a run holds."""

import pytest
from support import git

JSON = "--format=json"
BROKEN_SUITE = {"test_broken.py": "def test_broken():\n    assert False\n"}


def statuses(result):
    assert result.status == 0, str(result)
    found = {}
    for mutant in result.json["mutants"]:
        found.setdefault(mutant["function"], set()).add(mutant["status"])
    return found


def test_a_whole_run_judges_every_mutant_and_repeats_itself(shop):
    before = shop.snapshot()
    result = shop.gaze("mutate", JSON)
    assert statuses(result) == {
        "add": {"killed"},
        "is_adult": {"killed", "survived"},
        "double": {"not_covered"},
    }
    killers = {m["killed_by"] for m in result.json["mutants"] if m["function"] == "add"}
    assert killers == {"test_shop.py::test_add"}
    summary = result.json["summary"]
    assert summary["score"] == round(100 * summary["killed"] / summary["total"], 2)
    assert result.json["scope"] == {
        "narrowed_by": [],
        "nothing_changed": False,
        "shard": None,
        "static": False,
    }
    assert str(shop.root) not in result.stdout
    assert shop.gaze("mutate", JSON).stdout == result.stdout
    assert shop.snapshot() == before


@pytest.mark.parametrize(
    ("arguments", "functions"),
    [
        ("--function add", {"add"}),
        ("--exclude prices", {"is_adult", "double"}),
        ("--mutagens comparison,logical", {"is_adult"}),
        ("prices.py", {"add"}),
    ],
)
@pytest.mark.thorough
def test_a_narrowed_run_says_what_narrowed_it(shop, arguments, functions):
    result = shop.gaze("mutate", JSON, *arguments.split())
    assert set(statuses(result)) == functions
    assert result.json["scope"]["narrowed_by"] == [arguments]


def test_an_estimate_counts_without_running_tests(shop):
    total = shop.gaze("mutate", JSON).json["summary"]["total"]
    shop.write(BROKEN_SUITE)
    estimate = shop.gaze("mutate", "--estimate", JSON).json
    assert set(estimate["files"]) == {"people.py", "prices.py"}
    assert sum(estimate["files"].values()) == sum(estimate["operators"].values()) == total
    assert shop.gaze("mutate", "--estimate").stdout.endswith(f"{total} mutants in 2 files\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--mutagens arithmetik", "did you mean arithmetic?"),
        ("--function ad", "did you mean add?"),
        ("--id 0000", "no mutant has the id 0000"),
        ("--shard 2/2", "not a shard"),
        ("--shard one", "not a shard"),
        ("--mutation-timeout soon", "duration"),
        ("--coverage-profile absent.info", "absent.info"),
        ("--estimate --threshold-total 5", "cannot apply"),
        ("--diff HEAD", "git"),
    ],
)
def test_a_bad_choice_is_refused(shop, arguments, message):
    result = shop.gaze("mutate", *arguments.split())
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_id_is_run_again_despite_the_cache(shop, tmp_path):
    log = tmp_path / "log"
    log.write_text("")
    test = f"""
        from prices import add

        def test_add():
            with open({str(log)!r}, "a") as log:
                print(add(7, 3), file=log)
            assert add(7, 3) == 10
        """
    shop.write({"test_shop.py": test})
    run = ("mutate", "--allow-write", log)
    [mutant] = [m for m in shop.gaze(*run, JSON).json["mutants"] if "a - b" in m["diff"]]
    log.write_text("")
    shop.gaze(*run)
    assert "4" not in log.read_text().split()
    assert "by test_shop.py::test_add" in shop.gaze(*run, "--id", mutant["id"]).stdout
    assert "4" in log.read_text().split()


def test_lines_that_a_coverage_file_misses_are_not_run(shop):
    shop.write({"lcov.info": "SF:prices.py\nDA:1,1\nDA:2,0\nend_of_record\n"})
    found = statuses(shop.gaze("mutate", JSON, "--coverage-profile", "lcov.info"))
    assert found["add"] == {"not_covered"}
    assert found["is_adult"] == {"killed", "survived"}


def test_a_diff_keeps_only_what_changed(committed_shop):
    people = committed_shop.root / "people.py"
    people.write_text(people.read_text().replace("18", "21"))
    assert set(statuses(committed_shop.gaze("mutate", JSON, "--diff", "HEAD"))) == {"is_adult"}
    assert committed_shop.check("--diff", "HEAD").names == ["is_adult"]


@pytest.mark.parametrize("command", ["mutate --threshold-total=100", "check --max-crapload=0"])
def test_nothing_changed_passes_without_tests_and_a_bad_ref_does_not(committed_shop, command):
    committed_shop.write(BROKEN_SUITE)
    git(committed_shop.root, "add", "-A")
    git(committed_shop.root, "commit", "-m", "Break the suite")
    result = committed_shop.gaze(*command.split(), "--diff", "HEAD")
    assert result.status == 0
    assert "Nothing changed" in result.stdout
    assert committed_shop.gaze(*command.split(), "--diff", "no-such-ref").status == 2


def test_a_changed_file_that_does_not_parse_is_not_nothing(committed_shop):
    committed_shop.write({"new.py": "def broken(:\n"})
    result = committed_shop.gaze("mutate", "--diff", "HEAD")
    assert result.status == 2
    assert "new.py:1" in result.stderr


def test_only_a_range_around_a_whole_function_keeps_it_from_every_command(make_project):
    shop = """
        import os
        # gaze: ignore-start
        def whole():
            return 1
        def in_part(n):
            # gaze: ignore-end
            return n
        """
    assert make_project({"shop.py": shop}).check("--static").names == ["in_part"]
