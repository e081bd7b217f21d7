#!/usr/bin/env python3
"""Times `tenon test` with every test cached, beside `tenon build` with nothing to do, in a workspace."""

import argparse
import json
from pathlib import Path

from command import common_parser, parse, report
from measurement import alternate, table
from scenarios import Scenario, settle
from tools import Tenon, timed
from workspace import Workspace, write_files

TESTS_PER_MEMBER = 10
UNITS_PER_MEMBER = 10


def workspace_of(members: int) -> Workspace:
    """Each member has a library, which uses that of an earlier member, and a program and tests on top."""
    files = {"tenon.toml": '[workspace]\nmembers = ["members/*"]\n'}
    for member in range(members):
        folder = f"members/m{member}"
        manifest = f'[package]\nname = "m{member}"\n[native]\nsources = ["src/*.c"]\ninclude = ["include"]\n'
        manifest += f'[bin.m{member}]\nsources = ["main.c"]\n'
        if member > 0:
            manifest += f'[dependencies]\nm{member // 2} = {{ path = "../m{member // 2}" }}\n'
        files[f"{folder}/include/m{member}.h"] = f"int m{member}_0(void);\n"
        for unit in range(UNITS_PER_MEMBER):
            files[f"{folder}/src/u{unit}.c"] = f"int m{member}_{unit}(void) {{ return {unit}; }}\n"
        caller = f'#include "m{member}.h"\nint main(void) {{ return m{member}_0(); }}\n'
        files[f"{folder}/main.c"] = caller
        for test in range(TESTS_PER_MEMBER):
            manifest += f'[test.t{test}]\nsources = ["tests/t{test}.c"]\n'
            files[f"{folder}/tests/t{test}.c"] = caller
        files[f"{folder}/tenon.toml"] = manifest
    encoded = {path: text.encode() for path, text in files.items()}
    return Workspace("debug", encoded, {}, members * (UNITS_PER_MEMBER + 1), "m0", [], "")


class Repeated(Scenario):
    """One command again and again, in a checkout of its own."""

    def __init__(self, tool: Tenon, workspace: Workspace, folder: Path, command: str, tests: int) -> None:
        super().__init__(tool, workspace, folder / command)
        self.command = [str(tool.executable), command, "--toolchain", "host"]
        self.environment = tool.environment | {"TENON_CACHE_DIR": str(folder / "cache")}
        self.tests = tests

    def prepare(self) -> None:
        write_files(self.checkout, self.workspace.tenon_files)
        timed(self.command, self.checkout, self.environment)
        settle()
        _, output = timed([*self.command, "--json"], self.checkout, self.environment)
        events = [json.loads(line) for line in output.splitlines()]
        self.expect("the number of steps", events[-1]["ran"], 0)
        self.expect("the number of tests", sum(event["type"] == "test" for event in events), self.tests)

    def run(self) -> float:
        program = self.tool.program(self.workspace, self.checkout)
        built = program.stat().st_mtime_ns
        seconds, _ = timed(self.command, self.checkout, self.environment)
        self.expect("the program's time", program.stat().st_mtime_ns, built)
        return seconds


def measure(options: argparse.Namespace, work: Path) -> str:
    tool = Tenon(options.compiler, options.jobs, options.tenon, "auto", "host")
    workspace = workspace_of(options.members)
    tests = options.members * TESTS_PER_MEMBER
    folder = work / f"cached-tests-{options.members}"
    sides: dict[str, Scenario] = {
        "`tenon test`": Repeated(tool, workspace, folder, "test", tests),
        "`tenon build`": Repeated(tool, workspace, folder, "build", 0),
    }
    title = f"no-op, {options.members} members with {tests:,} tests"
    return table([alternate(title, 2, sides, options.runs or 21)])


def main() -> None:
    parser = common_parser(__doc__)
    parser.add_argument("--members", type=int, default=100, help="each has ten units and ten tests")
    report(parse(parser), measure)


if __name__ == "__main__":
    main()
