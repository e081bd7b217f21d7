"""What the benchmarks share as commands: options, a folder to work in, and the report."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from tools import WrongResultError
from workspace import ROOT, remove_tree


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be positive")
    return number


def common_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--runs", type=positive, help="timed runs of each side; by default 21 of quick work, else 5")
    add("--work", type=Path, metavar="DIR", help="keep the workspaces here, and reuse those that are there")
    add("--tenon", type=Path, default=ROOT / "build/bin/tenon", metavar="PATH", help="the executable to time")
    add("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="for every tool")
    return parser


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds `compiler` to the options."""
    options = parser.parse_args()
    if not options.tenon.is_file():
        parser.error(f"{options.tenon} does not exist; scripts/quickstart builds it")
    if missing := [name for name in ("ccache", "gcc", "ninja", "time") if shutil.which(name) is None]:
        parser.error(f"not on PATH: {', '.join(missing)} (Debian: ccache gcc ninja-build time)")
    options.tenon = options.tenon.resolve()
    options.compiler = str(shutil.which("gcc"))
    if Path(options.compiler).resolve().name == "ccache":
        parser.error(f"{options.compiler} is ccache; take its folder off PATH")
    return options


def refuse_unknown(
    parser: argparse.ArgumentParser, noun: str, given: list[str], known: Iterable[str]
) -> None:
    if unknown := set(given) - set(known):
        parser.error(f"there is no {noun} {', '.join(unknown)}")


def describe_machine(compiler: str, jobs: int) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else platform.machine()
    gcc, ninja = (
        subprocess.check_output([p, "--version"], text=True).splitlines()[0] for p in (compiler, "ninja")
    )
    return (
        f"Medians, with the fastest and slowest run, at `-j {jobs}`. {processor}, "
        f"Linux {platform.release()}, {gcc}, Ninja {ninja}."
    )


def report(options: argparse.Namespace, measure: Callable[[argparse.Namespace, Path], str]) -> None:
    """Prints the table that `measure` makes in the folder that it is given."""
    work = (options.work or Path(tempfile.mkdtemp(prefix="tenon-bench-"))).resolve()
    work.mkdir(parents=True, exist_ok=True)
    try:
        print(f"{measure(options, work)}\n\n{describe_machine(options.compiler, options.jobs)}")
    except (WrongResultError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    finally:
        if options.work is None:
            remove_tree(work)
