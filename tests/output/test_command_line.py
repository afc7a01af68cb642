"""The command line in a real process, over a stand-in for the measuring."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from gaze import __version__

DRIVER = """
import json, os, signal, sys, time, types
from findings import *
from gaze.cli.main import main
from gaze.model.errors import GazeError
from gaze.cli import measuring

def check(paths, config, settings, functions, progress):
    {body}

def measure(project, plan, progress):
    return types.SimpleNamespace(check=check(*project.given, plan.functions, progress))

measuring.open_project = lambda *given: types.SimpleNamespace(given=given, root=None)
measuring.with_flags = lambda to, flags: types.SimpleNamespace(given=(*to.given, flags), root=None)
measuring.measure = measure
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
FAILING = (
    "return report(function(effect(UNCHECKED), name='größe'), max_gaze_crapload=0,"
    " diagnostics=(Diagnostic('slug', 'a note'),))"
)
ECHO = "print(json.dumps([paths, config and str(config), functions, settings])); sys.exit(0)"


def gaze(body, *args, env=None, **options):
    return subprocess.run(
        [sys.executable, "-c", DRIVER.format(body=body), *args],
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), **(env or {})},
        text=True,
        timeout=60,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def test_flags_that_were_not_given_leave_the_settings_alone():
    assert json.loads(gaze(ECHO, "check").stdout) == [[], None, [], {}]


def test_every_flag_reaches_the_check(tmp_path):
    (tmp_path / "python").symlink_to(sys.executable)
    flags = (
        "check src ./pkg/... -f a -f B.c --config c.yaml --python python -j 2 --runner plain"
        " --skip-failing --allow-write out -x gen --min-contract-coverage 0 --max-crapload 0"
        " --max-gaze-crapload 3 --crap-threshold 9 --gaze-crap-threshold 8.5"
        " --contractual-threshold 70 --incidental-threshold 0 -- -k fast -v --"
    )
    assert json.loads(gaze(ECHO, *flags.split(), cwd=tmp_path).stdout) == [
        ["src", "./pkg/..."],
        str(tmp_path / "c.yaml"),
        ["a", "B.c"],
        {
            "run.python": str(tmp_path / "python"),
            "run.jobs": 2,
            "run.runner": "plain",
            "run.skip_failing": True,
            "run.allow_write": [str(tmp_path / "out")],
            "run.test_args": ["-k", "fast", "-v", "--"],
            "paths.exclude": ["gen"],
            "gates.min_contract_coverage": 0,
            "gates.max_crapload": 0,
            "gates.max_gaze_crapload": 3,
            "scoring.crap_threshold": 9,
            "scoring.gaze_crap_threshold": 8.5,
            "classification.thresholds.contractual": 70,
            "classification.thresholds.incidental": 0,
        },
    ]


@pytest.mark.parametrize(
    "args",
    [
        "chekc",
        "check --min-contract-coverage nan",
        "check --min-contract-coverage 101",
        "check --crap-threshold inf",
        "check --max-crapload -1",
        "check -j 0",
        "check -x (",
        "check --allow-write=",
    ],
)
def test_bad_usage_exits_2(args):
    result = gaze(ECHO, *args.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("gaze: error: ")
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("raise GazeError('no \\x1b[2Jtests')", 2, "gaze: error: no \\x1b[2Jtests\n"),
        ("raise OSError(28, 'Full')", 2, "gaze: error: [Errno 28] Full\n"),
        ("raise OSError(32, 'Pipe')", 2, "gaze: error: [Errno 32] Pipe\n"),
        ("signal.raise_signal(signal.SIGINT); time.sleep(9)", 130, "gaze: interrupted\n"),
        ("signal.raise_signal(signal.SIGTERM); time.sleep(9)", 130, "gaze: interrupted\n"),
    ],
)
def test_a_run_that_ends_early_says_why_in_one_line(body, status, message):
    result = gaze(body, "check")
    assert (result.returncode, result.stdout, result.stderr) == (status, "", message)


def test_a_bug_is_not_taken_for_a_failed_gate():
    result = gaze("raise EOFError('oops')", "check")
    assert result.returncode == 2
    assert "EOFError: oops" in result.stderr


def test_json_is_alone_on_stdout_and_stderr_says_why_the_run_failed():
    result = gaze(FAILING, "check", "--format=json")
    assert result.returncode == 1
    assert json.loads(result.stdout)["diagnostics"][0]["code"] == "slug"
    assert result.stderr.splitlines() == [
        "Gate FAILED: GazeCRAPload 1 is above the maximum of 0",
        "gaze: note: a note [slug]",
    ]


def test_a_piped_report_is_plain_and_survives_an_ascii_stream():
    result = gaze(FAILING, "check", env={"PYTHONIOENCODING": "ascii"})
    assert r"gr\xf6\xdfe  (contract" in result.stdout
    assert "\x1b" not in result.stdout
    assert result.returncode == 1


def test_a_closed_pipe_keeps_the_gates_status():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        result = gaze(FAILING, "check", stdout=closed)
    assert (result.returncode, result.stderr) == (1, "gaze: note: a note [slug]\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_report_that_cannot_be_written_exits_2():
    with Path("/dev/full").open("wb") as full:
        result = gaze("return report()", "check", stdout=full)
    assert result.returncode == 2
    assert result.stderr == "gaze: error: [Errno 28] No space left on device\n"


def test_the_bar_and_rich_appear_only_on_a_terminal():
    body = (
        "progress.start('[red]Probing', 4); progress.advance(3);"
        " print('rich' in sys.modules); return report()"
    )
    piped = gaze(body, "check")
    assert (piped.stdout.split()[0], piped.stderr) == ("False", "")

    screen, terminal = pty.openpty()
    shown = gaze(body, "check", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    drawn = b""
    # Linux reports the end of a terminal's output as an error.
    with os.fdopen(screen, "rb", buffering=0) as stream, suppress(OSError):
        while chunk := stream.read(4096):
            drawn += chunk
    assert shown.stdout.split()[0] == "True"
    assert b"[red]Probing" in drawn
    assert b"3/4" in drawn


@pytest.mark.parametrize(("flag", "shown"), [("--help", "check"), ("--version", __version__)])
def test_help_and_version_import_no_heavy_library(flag, shown):
    command = [sys.executable, "-X", "importtime", "-m", "gaze", flag]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert shown in result.stdout
    assert [
        name for name in ("msgspec", "rich", "yaml", "gaze.measure") if name in result.stderr
    ] == []
