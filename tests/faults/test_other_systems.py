"""Windows and macOS, as far as taking away what they lack can show."""

import os
from dataclasses import replace

import pytest
import scenarios
from support import git, write_files

LACKING = """
    import os, runpy, signal, socket, sys

    def without_proc(event, arguments):
        if event in ("open", "os.listdir", "os.scandir") and str(arguments[0]).startswith("/proc"):
            raise FileNotFoundError(2, "No such file or directory", arguments[0])

    def run(modules, names):
        sys.addaudithook(without_proc)
        sys.modules.update(dict.fromkeys(modules.split()))
        for name in f"{names} O_PATH getxattr sched_getaffinity pidfd_open".split():
            for module in (os, signal, socket):
                vars(module).pop(name, None)
        runpy.run_module("gaze", run_name="__main__")
"""
SYSTEMS = {
    "lacking.py": LACKING,
    "on_windows.py": """
        import lacking, subprocess
        lacking.run(
            "fcntl resource pwd grp termios pty",
            "fork killpg getuid geteuid setsid getpgid uname mkfifo wait WNOHANG pread fchmod "
            "O_NOFOLLOW O_NONBLOCK O_CLOEXEC SIGKILL SIGCHLD SIGPIPE SIGHUP SIGALRM setitimer "
            "AF_UNIX",
        )
        """,
    "on_macos.py": """
        import lacking, sys, sysconfig
        sysconfig.get_config_vars()
        sys.platform = "darwin"
        lacking.run("", "")
        """,
}


@pytest.fixture
def project(make_project, tmp_path, monkeypatch):
    write_files(tmp_path / "systems", SYSTEMS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "systems"), prepend=os.pathsep)
    return make_project(scenarios.SIMPLE.files)


def test_windows_reads_code_and_says_that_it_cannot_run_tests(project, tmp_path):
    windows, summary = replace(project, program="on_windows"), tmp_path / "summary.md"
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(project.root, *arguments)
    project.write({"test_shop.py": "import shop\ndef test_it():\n    shop.asserted(1)\n"})
    changed = windows.check("--static", "--diff=HEAD", env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert "asserted" in changed.names
    assert summary.read_text()
    assert windows.gaze("mutate", "--estimate", "--format=json").json["total"] > 0
    refusal = windows.gaze("check")
    assert (refusal.status, "WSL" in refusal.stderr, "bug" in refusal.stderr) == (2, True, False)


def test_macos_gives_the_same_verdicts_and_says_what_is_unguarded(project):
    result = replace(project, program="on_macos").check()
    assert (result.verdict("asserted"), result.verdict("ignored")) == ("checked", "unchecked")
    assert "unconfined" in {each["code"] for each in result.json["diagnostics"]}
