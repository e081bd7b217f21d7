#!/usr/bin/env python3
"""Times Tenon beside Ninja, ccache and Bazel, as medians of alternating runs, and prints a Markdown table."""

import argparse
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scenarios import Audit, Clean, CleanWithRuntime, Edit, NoOp, Scenario, WarmCache
from tools import Bazel, Ninja, NinjaWithCcache, Tenon, Tool, WrongResultError
from workspace import ROOT, Workspace, googletest, lua, one_line_units, remove_tree


@dataclass(frozen=True)
class Row:
    title: str
    scenario: type[Scenario]
    work: int | Callable[[Path], Workspace]  # A number of one-line units, or what makes a real project.
    runs: int
    target: float | None  # The most that Tenon may take, as a multiple of Ninja's time.
    peers: tuple[type[Tool], ...] = ()


ROWS = {
    "no-op": Row("no-op", NoOp, 10_000, runs=21, target=0.5),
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


@dataclass(frozen=True)
class Measurement:
    title: str
    target: float | None
    seconds: dict[str, list[float]]  # By tool, like `peak_kib`.
    peak_kib: dict[str, int]


def alternate(title: str, target: float | None, sides: dict[str, Scenario], runs: int) -> Measurement:
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    try:
        for name, side in sides.items():
            print(f"{title}: preparing {name}", file=sys.stderr)
            side.prepare()
        for _ in range(runs):
            for name, side in sides.items():
                seconds[name].append(side.run())
            latest = ", ".join(f"{name} {times[-1]:.4f} s" for name, times in seconds.items())
            print(f"{title}: {latest}", file=sys.stderr)
        peaks = {name: peak for name, side in sides.items() if (peak := side.peak_memory()) is not None}
    finally:
        for side in sides.values():
            side.leave()
    return Measurement(title, target, seconds, peaks)


def tools_for(name: str, options: argparse.Namespace) -> list[Tool]:
    tenon, compiler = options.tenon.resolve(), options.compiler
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


def spread(seconds: list[float]) -> str:
    median = statistics.median(seconds)
    factor, unit, digits = (1000, "ms", 1) if median < 1 else (1, "s", 2)
    middle, low, high = (f"{value * factor:.{digits}f}" for value in (median, min(seconds), max(seconds)))
    return f"{middle} {unit} ({low} to {high})"


def verdict(ratio: float, target: float | None) -> str:
    return "" if target is None else f"at most {target:.2f}: {'met' if ratio <= target else 'MISSED'}"


def table(measurements: list[Measurement]) -> str:
    """The ratio is the first column's to the second's."""
    tools = list(dict.fromkeys(tool for m in measurements for tool in m.seconds))
    header = ["work", "runs", *tools, *(["ratio", "target"] if len(tools) > 1 else [])]
    rows = [header, ["---"] * len(header)]
    for m in measurements:
        cells = [m.title, str(len(m.seconds[tools[0]]))]
        cells += [spread(m.seconds[tool]) if tool in m.seconds else "" for tool in tools]
        if len(tools) > 1:
            ratio = statistics.median(m.seconds[tools[0]]) / statistics.median(m.seconds[tools[1]])
            cells += [f"{ratio:.2f}", verdict(ratio, m.target)]
        rows.append(cells)

    lines = [f"| {' | '.join(cells)} |" for cells in rows]
    for m in measurements:
        if m.peak_kib:
            peaks = ", ".join(f"{tool} {kib / 1024:.1f} MiB" for tool, kib in m.peak_kib.items())
            lines += ["", f"Peak memory ({m.title}): {peaks}."]
    return "\n".join(lines)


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


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("scenarios", nargs="*", metavar="SCENARIO", help=f"any of {', '.join(ROWS)}; by default all")
    add("--runs", type=int, help="timed runs of each tool; by default 21 for the quick scenarios, else 5")
    add("--work", type=Path, metavar="DIR", help="keep the workspaces here, and reuse those that are there")
    add("--scale", type=float, default=1.0, help="multiply the numbers of units; the targets are for 1")
    add(
        "--peers", action="store_true", help="also time ccache, and Bazel, which it installs from conda-forge"
    )
    add("--only", choices=["tenon", "ninja"], help="time one tool alone")
    add("--tenon", type=Path, default=ROOT / "build/bin/tenon", metavar="PATH", help="the executable to time")
    add("--sandbox", choices=["auto", "namespaces", "landlock"], default="auto", help="Tenon's back end")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="for both tools")
    options = parser.parse_args()

    options.scenarios = options.scenarios or list(ROWS)
    if unknown := [name for name in options.scenarios if name not in ROWS]:
        parser.error(f"no scenario {unknown[0]}; there are {', '.join(ROWS)}")
    if options.jobs < 1 or options.scale <= 0 or (options.runs is not None and options.runs < 1):
        parser.error("--jobs, --scale and --runs must be positive")
    if options.only != "ninja" and not options.tenon.is_file():
        parser.error(f"{options.tenon} does not exist; scripts/quickstart builds it")
    if missing := [name for name in ("ccache", "gcc", "ninja", "time") if shutil.which(name) is None]:
        parser.error(f"not on PATH: {', '.join(missing)} (Debian: ccache gcc ninja-build time)")
    options.compiler = str(shutil.which("gcc"))
    if Path(options.compiler).resolve().name == "ccache":
        parser.error(f"{options.compiler} is ccache; take its folder off PATH")
    return options


def main() -> int:
    options = parse_options()
    work = (options.work or Path(tempfile.mkdtemp(prefix="tenon-bench-"))).resolve()
    try:
        measurements = [measure(name, options, work) for name in options.scenarios]
    except (WrongResultError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        if options.work is None:
            remove_tree(work)
    print(f"{table(measurements)}\n\n{describe_machine(options.compiler, options.jobs)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
