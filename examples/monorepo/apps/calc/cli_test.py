"""Starts calc as its users do."""

import subprocess
import sys


def calc(expression: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.argv[1], expression], capture_output=True, text=True, check=False)


assert calc("6 * 7").stdout == "42\n"
unclosed = calc("(1 + 2")
assert unclosed.returncode == 1
assert "not closed" in unclosed.stderr
