#!/usr/bin/env python3
"""Times a no-op build of packages that each have a build script, beside Ninja."""

import argparse
import dataclasses
from pathlib import Path

from command import common_parser, parse, positive, report
from measurement import alternate, table
from scenarios import NoOp, Scenario
from tools import Ninja, Tenon
from workspace import PROFILE_FLAGS, Workspace, build_ninja, one_line_units, unit_text, unit_value

TARGET = 0.5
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


def measure(options: argparse.Namespace, work: Path) -> str:
    compiler, jobs, packages = options.compiler, options.jobs, options.packages
    workspace = scripted_packages(packages)
    sides: dict[str, Scenario] = {
        tool.name: NoOp(tool, workspace, work / f"scripts-{packages}" / tool.name.lower())
        for tool in (Tenon(compiler, jobs, options.tenon, "auto"), Ninja(compiler, jobs))
    }
    title = f"no-op, {packages * UNITS_PER_PACKAGE:,} units in {packages} packages with scripts"
    return table([alternate(title, TARGET, sides, options.runs or 21)])


if __name__ == "__main__":
    parser = common_parser(__doc__)
    parser.add_argument("--packages", type=positive, default=PACKAGES, help=f"the target is for {PACKAGES}")
    report(parse(parser), measure)
