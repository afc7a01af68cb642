"""Shell completion, through the script that a real bash loads."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import clean_environment

# compopt works only during a real completion, so here it shows that files were asked for.
SCRIPT = """
eval "$(env "_${1^^}_COMPLETE=bash_source" "$1")"
compopt() { COMPREPLY=("$2"); }
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
"_$1_completion" "$1"
echo "${COMPREPLY[*]}"
"""


@pytest.mark.skipif(sys.platform == "darwin", reason="the bash of macOS is too old for click")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("gaze mu", "mutate"),
        ("gaze check --runner = pl", "plain"),
        ("gaze view rep", "default"),
        ("gazepy crap --max-c", "--max-crapload"),
        ("gooze report vi", "view"),
    ],
)
def test_bash_completes_commands_options_values_and_files(typed, offered):
    result = subprocess.run(
        [shutil.which("bash"), "-c", SCRIPT, "bash", *typed.split()],
        env=clean_environment({"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}),
        capture_output=True,
        text=True,
    )
    assert (result.stdout.strip(), result.stderr) == (offered, "")


def test_fish_is_offered_the_whole_of_a_flag_with_its_value(make_project):
    typed = {"COMP_WORDS": "gaze check --runner=p", "COMP_CWORD": "--runner=p"}
    result = make_project({}).gaze(env={"_GAZE_COMPLETE": "fish_complete", **typed})
    assert result.stdout == "plain,--runner=plain\n"


def test_an_unknown_shell_is_an_error_that_names_the_known_ones(make_project):
    result = make_project({}).gaze(env={"_GAZE_COMPLETE": "csh_source"})
    assert (result.status, result.stdout) == (2, "")
    assert "bash_source, zsh_source or fish_source" in result.stderr
