#!/usr/bin/env python3
"""Times what grows with a project: an edit in a large one, long include paths, and many jobs."""

import argparse
import dataclasses
import math
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from command import common_parser, parse, refuse_unknown, report
from measurement import Measurement, Side, alternate, table
from scenarios import Clean, Edit, NoOp, Scenario
from tools import Ninja, Tenon
from workspace import ROOT, Workspace, build_ninja, one_line_units, packages_with_headers, write_files

INCLUDE_FOLDERS = 300
MANY_JOBS = 128
SLEEP_SECONDS = 1.0


class EditWithMemory(Edit):
    def peak_memory(self) -> int:
        self.change()
        return self.memory_of_build()


class Comment(NoOp):
    """Each run finds a new comment in the top manifest."""

    def run(self) -> float:
        with (self.checkout / "tenon.toml").open("a") as manifest:
            manifest.write(f"# {time.time_ns()}\n")
        return super().run()

    def peak_memory(self) -> None:
        return None


class Ideal:
    """The time of the compiles' sleep alone, if no job ever waited."""

    def __init__(self, compiles: int) -> None:
        self.seconds = math.ceil(compiles / MANY_JOBS) * SLEEP_SECONDS

    def prepare(self) -> None:
        """There is nothing to build."""

    def run(self) -> float:
        return self.seconds

    def peak_memory(self) -> None:
        return None

    def leave(self) -> None:
        """There is nothing to end."""


def null_compiler(work: Path) -> str:
    program = work / "null/bin/gcc"
    if not program.exists():
        program.parent.mkdir(parents=True)
        subprocess.run(["gcc", "-O2", "-static", "-o", program, ROOT / "bench/null_compiler.c"], check=True)
    return str(program)


def many_include_folders() -> Workspace:
    """Each unit includes a few headers of the C library, and one from each tenth folder."""
    folders = [f"include/{index}" for index in range(INCLUDE_FOLDERS)]
    files = {f"{folder}/h{index}.h": f"#define H{index} 1\n" for index, folder in enumerate(folders)}
    start = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string"))
    start += "".join(f"#include <h{index}.h>\n" for index in range(0, INCLUDE_FOLDERS, 10))
    units = {f"src/u{index}.c": f"{start}int u{index}(void) {{ return H0; }}\n" for index in range(20)}
    files |= units | {"main.c": f'{start}int main(void) {{ printf("%d\\n", H10); }}\n'}
    sources = {path: text.encode() for path, text in files.items()}
    manifest = '[package]\nname = "app"\n[bin.app]\nsources = ["main.c"]\n'
    manifest += f'[native]\nsources = ["src/*.c"]\ninclude = {folders}\n'
    flags = " ".join(["-O0 -g", *(f"-I{folder}" for folder in folders)])
    ninja = build_ninja(flags, {"app": list(units)}, {"app": "main.c"}, {})
    return Workspace(
        "debug",
        sources | {"tenon.toml": manifest.encode()},
        sources | {"build.ninja": ninja},
        len(units) + 1,
        "app",
        [],
        "1\n",
    )


@dataclasses.dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    work: Path

    def tenon(self, compiler: str, jobs: int = 0) -> Tenon:
        return Tenon(compiler, jobs or self.options.jobs, self.options.tenon, "auto")

    def sides(
        self, scenario: type[Scenario], workspace: Workspace, compiler: str, name: str
    ) -> dict[str, Side]:
        tools = (self.tenon(compiler), Ninja(compiler, self.options.jobs))
        return {tool.name: scenario(tool, workspace, self.work / name / tool.name.lower()) for tool in tools}

    def time(self, title: str, target: float, sides: dict[str, Side], runs: int) -> str:
        measurement: Measurement = alternate(title, target, sides, self.options.runs or runs)
        return table([measurement])

    def large(self, name: str, title: str, workspace: Workspace, target: float) -> str:
        compiler = null_compiler(self.work)
        edit = self.time(
            f"one edit among {title}", target, self.sides(EditWithMemory, workspace, compiler, name), 11
        )
        tool, folder = self.tenon(compiler), self.work / name / "tenon"
        sides: dict[str, Side] = {
            "a comment": Comment(tool, workspace, folder),
            "no-op": NoOp(tool, workspace, folder),
        }
        comment = self.time(f"a comment in a manifest, among {title}", 2, sides, 11)
        write_files(folder / "checkout", workspace.tenon_files)
        return f"{edit}\n\n{comment}"

    def units(self) -> str:
        return self.large("units", "50,000 units", one_line_units(50_000), 0.5)

    def packages(self) -> str:
        return self.large("packages", "1,000 packages", packages_with_headers(1_000, 3, chained=False), 1.5)

    def chain(self) -> str:
        sides = self.sides(Edit, packages_with_headers(20, 50, chained=True), self.options.compiler, "chain")
        return self.time("one edit of 1,000 units in 20 packages that depend on each other", 1, sides, 21)

    def includes(self) -> str:
        sides = self.sides(Clean, many_include_folders(), self.options.compiler, "includes")
        return self.time(f"clean, {INCLUDE_FOLDERS} include folders", 1.3, sides, 5)

    def jobs(self) -> str:
        workspace = one_line_units(10 * MANY_JOBS - 1).with_flag(f"-DSLEEP={SLEEP_SECONDS * 1e6:.0f}")
        tool = self.tenon(null_compiler(self.work), MANY_JOBS)
        sides: dict[str, Side] = {
            "Tenon": Clean(tool, workspace, self.work / "jobs"),
            "ideal": Ideal(workspace.compiles),
        }
        return self.time(
            f"clean, {workspace.compiles:,} compiles that sleep for 1 s, `-j {MANY_JOBS}`", 1.2, sides, 3
        )


SCENARIOS: dict[str, Callable[[Bench], str]] = {
    each.__name__: each for each in (Bench.units, Bench.packages, Bench.chain, Bench.includes, Bench.jobs)
}


def measure(options: argparse.Namespace, work: Path) -> str:
    return "\n\n".join(SCENARIOS[name](Bench(options, work)) for name in options.scenarios or SCENARIOS)


def main() -> None:
    parser = common_parser(__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"any of {', '.join(SCENARIOS)}")
    options = parse(parser)
    refuse_unknown(parser, "scenario", options.scenarios, SCENARIOS)
    report(options, measure)


if __name__ == "__main__":
    main()
