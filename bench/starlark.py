#!/usr/bin/env python3
"""Times Tenon's Starlark beside this Python, as medians of alternating runs, and prints a Markdown table.

Each program in starlark/ is valid in both languages, and must print the same in both. The times are of the
processor, user and system, and include starting the interpreter."""

import argparse
import platform
import resource
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent
PROGRAMS = {path.stem: path for path in sorted((BENCH / "starlark").glob("*.star"))}
TARGET = 1.0  # The most that Starlark may take, as a multiple of Python's time.


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program: Path, commands: list[list[str]], runs: int) -> list[float]:
    seconds: list[list[float]] = [[] for _ in commands]
    outputs = set()
    for _ in range(runs):
        for command, times in zip(commands, seconds, strict=True):
            before = children_seconds()
            outputs.add(subprocess.run([*command, program], check=True, stdout=subprocess.PIPE).stdout)
            times.append(children_seconds() - before)
    if len(outputs) != 1:
        sys.exit(f"{program.name}: the outputs differ: {sorted(outputs)}")
    return [statistics.median(times) for times in seconds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "programs", nargs="*", metavar="PROGRAM", help=f"of {', '.join(PROGRAMS)}; default: all"
    )
    parser.add_argument("--runs", type=int, default=7, help="of each program in each language")
    parser.add_argument(
        "--star",
        type=shlex.split,
        default=[str(BENCH.parent / "build" / "bin" / "tenon"), "star"],
        metavar="COMMAND",
        help="evaluates the file that is put after it; default: build/bin/tenon star",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.programs) - set(PROGRAMS):
        parser.error(f"no such program: {', '.join(sorted(unknown))}")

    # Without `site`, Python starts faster.
    python = [sys.executable, "-I", "-S"]
    print(f"| program | Starlark | Python {platform.python_version()} | ratio |")
    print("|---|---|---|---|")
    met = True
    for name in arguments.programs or PROGRAMS:
        ours, theirs = measure(PROGRAMS[name], [arguments.star, python], arguments.runs)
        print(
            f"| `{name}` | {ours * 1000:.0f} ms | {theirs * 1000:.0f} ms | {ours / theirs:.2f} |", flush=True
        )
        met = met and ours <= TARGET * theirs
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
