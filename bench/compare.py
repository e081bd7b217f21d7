#!/usr/bin/env python3
"""Times Tenon beside Ninja, ccache and Bazel, as medians of alternating runs, and prints a Markdown table."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from command import common_parser, parse, report
from measurement import Measurement, alternate, table
from scenarios import Audit, Clean, CleanWithRuntime, Edit, NoOp, Scenario, WarmCache
from tools import Bazel, Ninja, NinjaWithCcache, Tenon, Tool
from workspace import Workspace, googletest, lua, one_line_units


@dataclass(frozen=True)
class Row:
    title: str
    scenario: type[Scenario]
    work: int | Callable[[Path], Workspace]  # A number of one-line units, or what makes a real project.
    runs: int
    target: float | None  # The most that Tenon may take, as a multiple of Ninja's time.
    peers: tuple[type[Tool], ...] = ()


ROWS = {
    "no-op": Row("no-op", NoOp, 10_000, runs=21, target=0.2),
    "audit": Row("`audit --json`, beside Ninja's no-op", Audit, 10_000, runs=21, target=5),
    "small-no-op": Row("no-op", NoOp, 1_000, runs=21, target=0.75, peers=(Bazel,)),
    "edit": Row(
        "one edited unit, with the link", Edit, 1_000, runs=21, target=1, peers=(NinjaWithCcache, Bazel)
    ),
    "clean": Row("clean", Clean, 1_000, runs=5, target=1.3, peers=(NinjaWithCcache, Bazel)),
    "lua": Row("clean, Lua at `-O2`", Clean, lua, runs=5, target=1.05, peers=(NinjaWithCcache,)),
    "c++": Row("clean, GoogleTest", Clean, googletest, runs=5, target=1.05),
    "pch": Row(
        "the same, Tenon with `pch`", Clean, lambda folder: googletest(folder, pch=True), runs=5, target=None
    ),
    "zig": Row("clean, Lua with zig (Ninja: `zig cc`)", CleanWithRuntime, lua, runs=5, target=1),
    "warm-cache": Row(
        "fresh checkout, warm cache (Ninja: ccache)", WarmCache, 1_000, runs=5, target=0.25, peers=(Bazel,)
    ),
}


def tools_for(name: str, options: argparse.Namespace) -> list[Tool]:
    tenon, compiler = options.tenon, options.compiler
    if name == "zig":
        compiler = f"{tenon.parents[1]}/libexec/tenon/toolchain/bin/zig cc -target x86_64-linux-gnu.2.31"
    tools = [
        Tenon(options.compiler, options.jobs, tenon, options.sandbox, "zig" if name == "zig" else "host"),
        Ninja(compiler, options.jobs),
        *(peer(compiler, options.jobs) for peer in ROWS[name].peers if options.peers),
    ]
    return [tool for tool in tools if options.only in (None, tool.name.lower())]


def measure(name: str, options: argparse.Namespace, work: Path) -> Measurement:
    row = ROWS[name]
    if isinstance(row.work, int):
        units = max(1, round(row.work * options.scale))
        workspace, title = one_line_units(units), f"{row.title}, {units:,} units"
        # Those that start from a finished build share it.
        folder = work / f"{'built' if issubclass(row.scenario, (NoOp, Edit)) else name}-{units}"
    else:
        workspace, title, folder = row.work(work / "archives"), row.title, work / name
    tools = tools_for(name, options)
    sides = {tool.name: row.scenario(tool, workspace, folder / tool.name.lower()) for tool in tools}
    return alternate(title, row.target, sides, options.runs or row.runs)


def measure_all(options: argparse.Namespace, work: Path) -> str:
    return table([measure(name, options, work) for name in options.scenarios or ROWS])


def main() -> None:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("scenarios", nargs="*", metavar="SCENARIO", help=f"any of {', '.join(ROWS)}; by default all")
    add("--scale", type=float, default=1.0, help="multiply the numbers of units; the targets are for 1")
    add("--peers", action="store_true", help="also time ccache, and Bazel from conda-forge")
    add("--only", choices=["tenon", "ninja"], help="time one tool alone")
    add("--sandbox", choices=["auto", "namespaces", "landlock"], default="auto", help="Tenon's back end")
    options = parse(parser)
    if unknown := [name for name in options.scenarios if name not in ROWS]:
        parser.error(f"no scenario {unknown[0]}; there are {', '.join(ROWS)}")
    report(options, measure_all)


if __name__ == "__main__":
    main()
