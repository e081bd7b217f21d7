#!/usr/bin/env python3
"""Times a no-op build of packages that each have a build script, beside Ninja."""

import argparse
import dataclasses
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import ROWS, Measurement, alternate, describe_machine, table
from scenarios import NoOp, Scenario
from tools import Ninja, Tenon, Tool, WrongResultError
from workspace import (
    PROFILE_FLAGS,
    ROOT,
    Workspace,
    build_ninja,
    one_line_units,
    remove_tree,
    unit_text,
    unit_value,
)

TARGET = 0.75
PACKAGES = 200
UNITS_PER_PACKAGE = 50

# Each script has a glob, a file, a variable and the target to be checked at every build.
SCRIPT = b"""\
def build(ctx):
    defines = ["VERSION=" + ctx.read("VERSION").strip(), "SYSTEM_" + ctx.target.os.upper()]
    if ctx.env("BENCH_TRACE"):
        defines.append("TRACE")
    ctx.native(sources = ctx.glob("src/*.c"), defines = defines)
"""


def scripted_packages(count: int) -> Workspace:
    """The program of `one_line_units`, in packages whose sources only their scripts name."""
    plain = one_line_units(count * UNITS_PER_PACKAGE)
    sources = {"main.c": plain.tenon_files["main.c"]}
    packages: dict[str, list[str]] = {}
    for index in range(count * UNITS_PER_PACKAGE):
        name = f"p{index // UNITS_PER_PACKAGE}"
        path = f"packages/{name}/src/u{index}.c"
        sources[path] = unit_text(unit_value(index))
        packages.setdefault(name, []).append(path)

    dependencies = "".join(f'{name} = {{ path = "packages/{name}" }}\n' for name in packages)
    trusted = ", ".join(f'"{name}"' for name in packages)
    root = (
        f'[package]\nname = "app"\n\n[dependencies]\n{dependencies}\n'
        f'[trust]\nbuild-scripts = [{trusted}]\n\n[bin.app]\nsources = ["main.c"]\n'
    )
    descriptions = {"tenon.toml": root.encode()}
    for name in packages:
        descriptions[f"packages/{name}/tenon.toml"] = f'[package]\nname = "{name}"\n'.encode()
        descriptions[f"packages/{name}/build.star"] = SCRIPT
        descriptions[f"packages/{name}/VERSION"] = b"1\n"

    flags = f"{PROFILE_FLAGS[plain.profile]} -DVERSION=1 -DSYSTEM_LINUX"
    ninja = build_ninja(flags, packages, {"app": "main.c"}, {})
    return dataclasses.replace(
        plain, tenon_files=sources | descriptions, ninja_files=sources | {"build.ninja": ninja}
    )


def measure(tools: list[Tool], work: Path, packages: int, runs: int) -> Measurement:
    workspace = scripted_packages(packages)
    folder = work / f"scripts-{packages}"
    sides: dict[str, Scenario] = {
        tool.name: NoOp(tool, workspace, folder / tool.name.lower()) for tool in tools
    }
    title = f"no-op, {packages * UNITS_PER_PACKAGE:,} units in {packages} packages with scripts"
    return alternate(title, TARGET, sides, runs)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--packages", type=int, default=PACKAGES, help=f"the target is for {PACKAGES}")
    add("--runs", type=int, default=ROWS["no-op"].runs, help="timed runs of each tool")
    add("--work", type=Path, metavar="DIR", help="keep the workspaces here, and reuse those that are there")
    add("--tenon", type=Path, default=ROOT / "build/bin/tenon", metavar="PATH", help="the executable to time")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="for both tools")
    options = parser.parse_args()

    if min(options.packages, options.runs, options.jobs) < 1:
        parser.error("--packages, --runs and --jobs must be positive")
    if not options.tenon.is_file():
        parser.error(f"{options.tenon} does not exist; scripts/quickstart builds it")
    if missing := [name for name in ("gcc", "ninja", "time") if shutil.which(name) is None]:
        parser.error(f"not on PATH: {', '.join(missing)} (Debian: gcc ninja-build time)")
    return options


def main() -> int:
    options = parse_options()
    compiler = str(shutil.which("gcc"))
    tools = [Tenon(compiler, options.jobs, options.tenon.resolve(), "auto"), Ninja(compiler, options.jobs)]
    work = (options.work or Path(tempfile.mkdtemp(prefix="tenon-bench-"))).resolve()
    try:
        measurement = measure(tools, work, options.packages, options.runs)
    except (WrongResultError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        if options.work is None:
            remove_tree(work)
    print(f"{table([measurement])}\n\n{describe_machine(compiler, options.jobs)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
