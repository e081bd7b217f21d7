#!/usr/bin/env python3
"""Times Tenon on unchanged CMake projects, beside `cmake` and `ninja` with the same gcc."""

import argparse
import shutil
import subprocess
import tarfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from command import common_parser, parse, refuse_unknown, report
from measurement import Measurement, alternate, table
from scenarios import Timed, settle
from tools import WrongResultError, timed
from workspace import ROOT, remove_tree


@dataclass(frozen=True)
class Project:
    archive: str
    options: tuple[str, ...]
    unit: str  # The one that is edited.
    program: str  # One that holds it.


PROJECTS = {
    "libuv": Project("libuv1_*", (), "src/timer.c", "uv_run_tests_a"),
    "yaml-cpp": Project("yaml-cpp_*", ("-DYAML_CPP_BUILD_TESTS=OFF",), "src/parser.cpp", "util/parse"),
}


class Checkout:
    """A project's sources, and the commands of one side."""

    def __init__(self, project: Project, archive: Path, folder: Path, options: argparse.Namespace) -> None:
        self.project = project
        self.archive = archive
        self.folder = folder
        self.options = options
        self.top = folder
        self.cache = folder / "cache"
        self.environment = {"PATH": "/usr/bin:/bin", "CC": "gcc", "CXX": "g++", "CCACHE_NOHASHDIR": "1"}
        self.environment |= {"TENON_CACHE_DIR": str(self.cache), "CCACHE_DIR": str(self.cache)}
        self.is_tenon = folder.name == "Tenon"

    def check_out(self) -> None:
        """In a folder of a new name."""
        for old in self.folder.glob("checkout-*"):
            remove_tree(old)
        place = self.folder / f"checkout-{uuid.uuid4().hex}"
        with tarfile.open(self.archive) as tar:
            tar.extractall(place)
        self.top = next(place.iterdir())
        settle()

    def program(self) -> Path:
        return next(self.top.glob(("out/debug/*/" if self.is_tenon else "out/") + self.project.program))

    def build(self, *, with_ccache: bool = False) -> float:
        jobs = f"-j{self.options.jobs}"
        environment = self.environment | {"CCACHE_BASEDIR": str(self.top)}
        if self.is_tenon:
            command = [self.options.tenon, "build", "--toolchain", "host", jobs, *self.project.options]
            return timed(command, self.top, environment)[0]
        seconds = 0.0
        if not (self.top / "out").exists():
            launchers = [f"-DCMAKE_{name}_COMPILER_LAUNCHER=ccache" for name in ("C", "CXX") if with_ccache]
            command = ["cmake", "-GNinja", "-Bout", "-DCMAKE_BUILD_TYPE=Debug", *launchers]
            seconds = timed([*command, *self.project.options], self.top, environment)[0]
        return seconds + timed(["ninja", "-Cout", jobs], self.top, environment)[0]

    def clean(self) -> float:
        remove_tree(self.cache)
        self.check_out()
        return self.build()

    def no_op(self) -> float:
        built = self.program().stat().st_mtime_ns
        seconds = self.build()
        if self.program().stat().st_mtime_ns != built:
            raise WrongResultError(f"{self.program()} was linked again")
        return seconds

    def edit(self) -> float:
        mark = f"edit_{uuid.uuid4().hex}"
        with (self.top / self.project.unit).open("a") as unit:
            unit.write(f"int {mark} = 1;\n")
        seconds = self.build()
        if mark.encode() not in self.program().read_bytes():
            raise WrongResultError(f"{self.program()} lacks the edit")
        return seconds

    def elsewhere(self) -> float:
        self.check_out()
        return self.build(with_ccache=True)


# The title, what is timed, the highest ratio that is accepted, and the number of runs.
SCENARIOS: list[tuple[str, Callable[[Checkout], float], float, int]] = [
    ("configure and build from nothing", Checkout.clean, 1.1, 3),
    ("no-op", Checkout.no_op, 1, 21),
    ("one edited unit, with the links", Checkout.edit, 1.1, 7),
    ("a fresh checkout with a warm cache, or ccache", Checkout.elsewhere, 0.1, 3),
]


def measure(options: argparse.Namespace, work: Path) -> str:
    subprocess.run([ROOT / "scripts/fetch-corpus", work / "archives"], stdout=subprocess.DEVNULL, check=True)
    measurements: list[Measurement] = []
    for name in options.projects or PROJECTS:
        project = PROJECTS[name]
        archive = next((work / "archives").glob(project.archive))
        checkouts = {
            tool: Checkout(project, archive, work / name / tool, options) for tool in ("Tenon", "Ninja")
        }
        for title, run, target, runs in SCENARIOS:
            sides = {
                tool: Timed(partial(run, each), run != Checkout.clean) for tool, each in checkouts.items()
            }
            measurements.append(alternate(f"{name}: {title}", target, sides, options.runs or runs))
    return table(measurements)


def main() -> None:
    parser = common_parser(__doc__)
    parser.add_argument("projects", nargs="*", metavar="PROJECT", help=f"of {', '.join(PROJECTS)}")
    options = parse(parser)
    refuse_unknown(parser, "project", options.projects, PROJECTS)
    if shutil.which("cmake") is None:
        parser.error("cmake is not on PATH")
    report(options, measure)


if __name__ == "__main__":
    main()
