"""Usage: complete.py SHELL FOLDER LINE...

Types each LINE and a tab into a real shell that has loaded FOLDER's completions.
Prints what the line became.
"""

import os
import pty
import sys
from pathlib import Path

shell, folder, *lines = sys.argv[1:]
command, set_up = {
    "bash": (["bash", "--norc", "--noprofile"], f"source {folder}/tenon.bash"),
    "zsh": (["zsh", "-f"], f"fpath=({folder} $fpath); autoload compinit; compinit -u -D"),
    "fish": (["fish", "--no-config"], f"source {folder}/tenon.fish"),
}[shell]
answers, stand_in = Path(folder, "answers"), Path(folder, "tenon")
stand_in.write_text(f'#!/bin/sh\necho "$*" >>{answers}\n')
stand_in.chmod(0o755)

child, terminal = pty.fork()
if child == 0:
    os.execvpe(shell, command, {**os.environ, "PATH": f"{folder}:/usr/bin:/bin", "TERM": "xterm"})

screen = b""
for number, line in enumerate([set_up] + [f"tenon {line}\t" for line in lines]):
    os.write(terminal, f"{line} ; printf 'do%s\\n' ne{number}\r".encode())
    while f"done{number}".encode() not in screen:
        screen += os.read(terminal, 4096)
os.close(terminal)
print(answers.read_text(), end="")
