"""When the commands open the viewer, in a real terminal."""

import os
import pty
import select
import subprocess
import sys
from contextlib import suppress

import pytest
from findings import UNCHECKED, effect, function, report
from support import TIMEOUT_SECONDS, clean_environment

from gaze.model.mutation_report import MutantReport
from gaze.model.scope import WHOLE
from gaze.model.settings import Gates
from gaze.model.taxonomy import Status
from gaze.project.results import store_result, write_result
from gaze.score.mutation import build_mutation_report

OPENED, CLOSED = "\x1b[?1049h", "\x1b[?1049l"
SURVIVOR = MutantReport(
    id="1",
    language="go",
    file="shop.go",
    line=3,
    function="Open\x1b]0;title\x07",
    operator="boolean",
    description="replaces `true` with `false`",
    status=Status.SURVIVED,
    killed_by=None,
    reason=None,
    diff="--- a/shop.go\n+++ b/shop.go\n@@ -3 +3 @@\n-return true\n+return false\n",
)


@pytest.fixture
def shop(make_project):
    project = make_project({"shop.py": "def total():\n    return 1\n"})
    store_result(project.root, report(function(effect(UNCHECKED)), max_gaze_crapload=0), {})
    mutants = build_mutation_report([SURVIVOR], (), Gates(), WHOLE)
    write_result(project.root / ".gooze-reports/_gaze.json", mutants, None)
    return project


def in_terminal(project, command, key=b"q", **env):
    """The exit status, what the viewer drew before `key` ended it, and what was printed."""
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", *command.split()],
        cwd=project.root,
        env=clean_environment({"TERM": "xterm", "CI": "", "COLUMNS": "80", "LINES": "24", **env}),
        **dict.fromkeys(("stdin", "stdout", "stderr"), terminal),
    )
    os.close(terminal)
    drawn = b""
    with process, os.fdopen(screen, "r+b", buffering=0) as stream:
        # Linux reports the end of a terminal's output as an error.
        with suppress(OSError):
            while select.select([stream], [], [], TIMEOUT_SECONDS)[0] and (
                got := stream.read(9999)
            ):
                drawn += got
                if key and b"q quit" in drawn:
                    stream.write(key)
                    key = None
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
    viewed, _, printed = drawn.decode().rpartition(CLOSED)
    assert (OPENED in viewed, OPENED in printed) == (bool(viewed), False)
    return process.returncode, viewed, printed


def test_view_opens_with_the_gates_and_staleness_and_leaves_the_report_behind(shop):
    status, viewed, printed = in_terminal(shop, "gaze view")
    assert status == 0
    assert "Gate FAILED: GazeCRAPload 1" in viewed
    assert "Stale: 1 file changed" in viewed
    assert "Gaps, riskiest first" in printed


@pytest.mark.parametrize(
    ("flags", "env"), [("--format=text", {}), ("", {"CI": "true"}), ("", {"TERM": "dumb"})]
)
def test_view_only_prints_when_given_an_option_or_nobody_is_there(shop, flags, env):
    status, viewed, printed = in_terminal(shop, f"gaze view {flags}", **env)
    assert (status, viewed) == (0, "")
    assert "Contract coverage" in printed


@pytest.mark.parametrize("command", ["gaze view", "gaze.compat.gooze report view"])
def test_writing_a_file_does_not_open_the_viewer(shop, command):
    status, viewed, _ = in_terminal(shop, f"{command} --write json=out.json")
    assert (status, viewed) == (0, "")
    assert '"schema_version"' in (shop.root / "out.json").read_text()


def test_leaving_goozes_viewer_by_ctrl_c_still_fails_the_gate(shop):
    command = "gaze.compat.gooze report view --threshold-total 50"
    status, viewed, printed = in_terminal(shop, command, key=b"\x03")
    assert status == 1
    assert "+return false" in viewed
    assert r"Open\x1b]0;title\x07" in viewed
    assert "\x1b]0;title" not in viewed + printed
    assert "Mutation score: 0.00%" in printed


def test_analyze_opens_it_on_request_and_prints_text_off_a_terminal(shop):
    status, viewed, _ = in_terminal(shop, "gaze analyze -i --classify")
    assert status == 0
    assert "contractual, confidence" in viewed
    assert "P0 ReturnValue" in shop.gaze("analyze", "-i").stdout
    refused = shop.gaze("analyze", "-i", "--format=json")
    assert (refused.status, refused.stdout) == (2, "")
    assert "--interactive cannot be used with --format=json" in refused.stderr
