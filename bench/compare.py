#!/usr/bin/env python3
"""Times Tenon beside Ninja, as medians of alternating runs, and prints a Markdown table."""

import argparse
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scenarios import Clean, Edit, NoOp, Scenario, WarmCache
from tools import Ninja, Tenon, Tool, WrongResultError
from workspace import ROOT, lua, one_line_units, package_count, remove_tree


@dataclass(frozen=True)
class Row:
    title: str
    scenario: type[Scenario]
    units: int | None  # None for Lua.
    runs: int
    target: float  # The most that Tenon may take, as a multiple of Ninja's time.


ROWS = {
    "no-op": Row("no-op, {size}", NoOp, 10_000, runs=21, target=0.75),
    "edit": Row("one edited unit, with the link, {size}", Edit, 1_000, runs=21, target=1.25),
    "lua": Row("clean build of Lua at `-O2`", Clean, None, runs=5, target=1.08),
    "clean": Row("clean build, {size}", Clean, 1_000, runs=5, target=1.45),
    "warm-cache": Row(
        "fresh checkout, warm cache (Ninja: ccache), {size}", WarmCache, 1_000, runs=5, target=0.5
    ),
}


@dataclass(frozen=True)
class Measurement:
    title: str
    target: float
    seconds: dict[str, list[float]]  # By tool, like `peak_kib`.
    peak_kib: dict[str, int]


def measure(name: str, tools: list[Tool], work: Path, scale: float, runs: int | None) -> Measurement:
    row = ROWS[name]
    if row.units is None:
        workspace, title = lua(work / "archives"), row.title
    else:
        units = max(1, round(row.units * scale))
        packages = package_count(units)
        size = f"{units:,} units in {packages} package{'s' if packages > 1 else ''}"
        workspace, title = one_line_units(units), row.title.format(size=size)
        name = f"{name}-{units}"

    sides = {tool.name: row.scenario(tool, workspace, work / name / tool.name.lower()) for tool in tools}
    for tool, side in sides.items():
        print(f"{name}: preparing {tool}", file=sys.stderr)
        side.prepare()

    seconds: dict[str, list[float]] = {tool: [] for tool in sides}
    for _ in range(runs or row.runs):
        for tool, side in sides.items():
            seconds[tool].append(side.run())
        latest = ", ".join(f"{tool} {times[-1]:.4f} s" for tool, times in seconds.items())
        print(f"{name}: {latest}", file=sys.stderr)

    peaks = {tool: peak for tool, side in sides.items() if (peak := side.peak_memory()) is not None}
    return Measurement(title, row.target, seconds, peaks)


def spread(seconds: list[float]) -> str:
    median = statistics.median(seconds)
    factor, unit, digits = (1000, "ms", 1) if median < 1 else (1, "s", 2)
    middle, low, high = (f"{value * factor:.{digits}f}" for value in (median, min(seconds), max(seconds)))
    return f"{middle} {unit} ({low} to {high})"


def table(measurements: list[Measurement]) -> str:
    tools = list(measurements[0].seconds)
    compared = len(tools) == 2
    header = ["work", "runs", *tools, *(["ratio", "target"] if compared else [])]
    rows = [header, ["---"] * len(header)]
    for m in measurements:
        cells = [m.title, str(len(m.seconds[tools[0]])), *(spread(m.seconds[tool]) for tool in tools)]
        if compared:
            ratio = statistics.median(m.seconds[Tenon.name]) / statistics.median(m.seconds[Ninja.name])
            cells += [f"{ratio:.2f}", f"at most {m.target:.2f}: {'met' if ratio <= m.target else 'MISSED'}"]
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
    tools = [
        Tenon(options.compiler, options.jobs, options.tenon.resolve(), options.sandbox),
        Ninja(options.compiler, options.jobs),
    ]
    tools = [tool for tool in tools if options.only in (None, tool.name.lower())]
    work = (options.work or Path(tempfile.mkdtemp(prefix="tenon-bench-"))).resolve()
    try:
        measurements = [measure(name, tools, work, options.scale, options.runs) for name in options.scenarios]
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
