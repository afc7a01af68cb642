"""Types the tutorial's sessions into one shell. `scripts/try-installs` tries the installs."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

from support import TIMEOUT_SECONDS, clean_environment

CHECKOUT = Path(__file__).parents[2]
PROMPT = "<<prompt>>\n"


def blocks(page, language):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_each_command_prints_what_the_tutorial_and_the_readme_show(tmp_path):
    session = "".join(blocks("docs/tutorial.md", "console"))
    steps = [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]
    script = "".join(f"{command}\necho $?\nprintf '{PROMPT}'\n" for command, _ in steps)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {"HOME": str(tmp_path), "PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    shell = subprocess.run(
        ["sh", "-c", script],
        cwd=CHECKOUT,
        env=clean_environment(variables),
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )
    outputs = shell.stdout.split(PROMPT)[:-1]
    for (command, shown), printed in zip(steps, outputs, strict=True):
        is_alike = doctest.OutputChecker().check_output(f"{shown}0\n", printed, doctest.ELLIPSIS)
        assert is_alike, f"$ {command}\n{printed}\n{shell.stderr}"
    gap, fix = blocks("README.md", "text|diff")
    assert gap in shell.stdout
    assert fix in shell.stdout
