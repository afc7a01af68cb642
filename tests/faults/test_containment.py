"""Whatever the tests or the user do to a run, it harms nothing and leaves nothing behind."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import scenarios
from commands import eventually
from support import finish, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock and /proc")
both_runners = pytest.mark.parametrize("runner", ["--runner=fast", "--runner=plain"])


def processes_in(project):
    """The ids of the processes that work in the project or its scratch copies."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink().is_relative_to(project.scratch.parent):
                found.append(int(link.parent.name))
    return found


@both_runners
def test_a_child_left_by_a_test_is_ended(make_project, command, runner):
    scenario = scenarios.LEAVES_A_CHILD
    project = make_project(scenario.files)
    assert command.found(scenario, command.run(project, runner)) == command.expected(scenario)
    assert eventually(lambda: not processes_in(project), seconds=5)
    assert list(project.scratch.glob("gaze-*")) == []


@pytest.mark.thorough
def test_a_test_that_calls_gaze_does_not_recurse_for_ever(make_project, command):
    scenario = scenarios.CALLS_GAZE
    assert command.found(scenario, command.run(make_project(scenario.files))) == command.expected(
        scenario
    )


@pytest.mark.parametrize(
    ("name", "statuses"),
    [("SIGINT", {130}), ("SIGTERM", {130, 143, -15}), ("SIGKILL", {-9})],
)
def test_a_signal_leaves_no_damage_and_the_next_run_works(
    make_project, command, tmp_path, name, statuses
):
    scenario = scenarios.PAUSES_UNDER_AN_EDIT
    project = make_project(scenario.files)
    before = project.snapshot()
    paused = tmp_path / "signals/paused"
    paused.parent.mkdir()

    process = command.start(
        project, "--allow-write", paused.parent, env={"PAUSED_FILE": str(paused)}
    )
    eventually(lambda: paused.exists() or process.poll() is not None, seconds=90)
    process.send_signal(signal.Signals[name])
    result = finish(process)

    assert paused.exists(), str(result)
    assert result.status in statuses, str(result)
    assert "Traceback" not in result.stderr
    assert eventually(lambda: not processes_in(project), seconds=10)
    assert project.snapshot() == before
    assert command.found(scenario, command.run(project)) == command.expected(scenario)
    assert list(project.scratch.glob("gaze-*")) == []


def test_two_runs_at_once_both_get_the_right_verdicts(make_project, command):
    scenario = scenarios.SIMPLE
    project = make_project(scenario.files)
    processes = [command.start(project) for _ in range(2)]
    for result in [finish(process) for process in processes]:
        assert result.status == 0, str(result)
        assert command.found(scenario, result) == command.expected(scenario)


@both_runners
def test_an_edit_cannot_empty_the_project_or_the_home_folder(
    make_project, command, tmp_path, runner
):
    scenario = scenarios.EMPTIES_THE_WRONG_FOLDER
    project = make_project(scenario.files)
    before = project.snapshot()
    write_files(tmp_path / "home", {"letter.doomed": "kept"})
    report = command.run(project, runner, "-j", "1", env={"HOME": str(tmp_path / "home")})
    assert (tmp_path / "home/letter.doomed").read_text() == "kept"
    assert project.snapshot() == before
    assert command.found(scenario, report) == command.expected(scenario)


@both_runners
def test_an_edit_cannot_delete_a_file_outside_the_scratch_space(
    make_project, command, tmp_path, runner
):
    write_files(tmp_path / "outside", {"file": "kept"})
    project = make_project(scenarios.DELETES_OUTSIDE_WHEN_WRONG.files)
    report = command.run(project, runner, env={"OUTSIDE_FILE": str(tmp_path / "outside/file")})
    assert (tmp_path / "outside/file").read_text() == "kept"
    assert "checked" not in command.verdicts(report)["ignored"].split()


def test_a_denied_write_is_explained_and_can_be_allowed(make_project, command, tmp_path):
    scenario = scenarios.WRITES_OUTSIDE
    project = make_project(scenario.files)
    file = tmp_path / "outside/file"
    file.parent.mkdir()
    env = {"OUTSIDE_FILE": str(file)}

    denied = command.run(project, status=2, env=env)
    assert str(file) in denied.stderr
    assert "allow_write" in denied.stderr
    assert not file.exists()

    allowed = command.run(project, "--allow-write", file.parent, env=env)
    assert command.found(scenario, allowed) == command.expected(scenario)
    assert file.read_text() == "written"


def test_an_edit_cannot_change_the_mode_of_an_outside_file(make_project, tmp_path):
    key = tmp_path / "outside/key"
    write_files(key.parent, {"key": "secret"})
    key.chmod(0o600)
    project = make_project(
        {
            "keys.py": """
                import os

                def share(path=None):
                    if path is None:
                        path = os.environ["KEY"]
                    os.chmod(path, 0o644)
            """,
            "test_keys.py": """
                from keys import share

                def test_share(tmp_path):
                    (tmp_path / "key").touch(0o600)
                    share(tmp_path / "key")
                    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o644
            """,
        }
    )
    result = project.gaze("mutate", "-j1", "--format=json", env={"KEY": str(key)})
    assert key.stat().st_mode & 0o777 == 0o600
    assert "denied-write" in result.stdout, str(result)


@both_runners
def test_an_edit_that_writes_to_stray_descriptors_is_judged_as_by_hand(make_project, runner):
    test = """
        import contextlib, os, shop

        def test_it():
            for descriptor in range(3, 3 if shop.add(2, 1) == 3 else 40):
                with contextlib.suppress(OSError):
                    os.write(descriptor, b"stray output")
    """
    project = make_project({"shop.py": "def add(a, b):\n    return a + b\n", "test_shop.py": test})
    result = project.gaze("mutate", "--format=json", "--mutagens=arithmetic", runner)
    assert {mutant["status"] for mutant in result.json["mutants"]} == {"survived"}
