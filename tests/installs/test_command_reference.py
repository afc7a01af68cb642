import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_page_of_commands_is_current():
    generated = subprocess.check_output(
        [sys.executable, "scripts/document_commands.py"], cwd=CHECKOUT, encoding="utf-8"
    )
    assert (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8") == generated, (
        "run .venv/bin/python scripts/document_commands.py > docs/commands.md"
    )
