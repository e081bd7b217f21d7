#!/usr/bin/env python3
"""Times Tenon's defaults on real libraries, beside Ninja with this machine's g++ and gcc."""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import tarfile
import tomllib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from command import common_parser, parse, refuse_unknown, report
from measurement import Measurement, alternate, markdown, table, verdict
from scenarios import settle
from tools import WrongResultError, timed
from workspace import PROFILE_FLAGS, ROOT, build_ninja, remove_tree, write_files


@dataclass(frozen=True)
class Library:
    """A table of libraries.toml."""

    name: str
    language: str
    unit: str
    program: str = ""
    options: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    include: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    main: str = ""
    libs: list[str] = field(default_factory=list)
    held_back: bool = False


@dataclass(frozen=True)
class Work:
    title: str
    language: str
    profile: str
    peer: str  # "gcc", or "clang" for the bundled one
    target: float
    edits: bool = False


WORKS = {
    "debug": Work("C++, clean, debug", "c++", "debug", "gcc", 0.5),
    "release": Work("C++, clean, release", "c++", "release", "gcc", 0.6),
    "edit": Work("C++, one edited unit and the link", "c++", "debug", "gcc", 0.5, edits=True),
    "clang": Work("C++, clean, debug, beside the same clang", "c++", "debug", "clang", 0.4),
    "c": Work("C, clean, debug", "c", "debug", "gcc", 0.9),
}
LIBRARIES = [
    Library(name, **keys) for name, keys in tomllib.loads((ROOT / "bench/libraries.toml").read_text()).items()
]


def make_runtimes(options: argparse.Namespace, folder: Path) -> None:
    """A project whose cache has zig's runtimes and nothing else, and whose out/ lends them to Ninja."""
    manifest = '[package]\nname = "runtimes"\n[profile.debug]\nprecompile = false\n'
    manifest += '[bin.c]\nsources = ["main.c"]\n[bin.cxx]\nsources = ["main.cc"]\n'
    source = b"int main(void) { return 0; }\n"
    write_files(folder, {"tenon.toml": manifest.encode(), "main.c": source, "main.cc": source})
    timed([options.tenon, "build"], folder, {"TENON_CACHE_DIR": str(folder / ".cache")})


def bundled_clang(runtimes: Path) -> tuple[str, str]:
    """The command that compiles C++ as Tenon does, and what a link needs beside it."""
    entries = json.loads((runtimes / "compile_commands.json").read_text())
    words = next(entry["arguments"] for entry in entries if entry["file"].endswith(".cc"))
    flags = words[1 : words.index("-O0")]
    runtime = next((runtimes / "out/runtime").glob("*/c++")).relative_to(runtimes)
    return (
        shlex.join(["out/toolchain/bin/zig", "clang", "--no-default-config", "-Qunused-arguments", *flags]),
        f"-nostdlib -pie -fuse-ld=lld -Bout/toolchain/bin @{runtime}/first.rsp @{runtime}/last.rsp",
    )


@dataclass
class Checkout:
    """One tool's side of a comparison."""

    library: Library
    work: Work
    with_cmake: bool
    is_tenon: bool
    folder: Path
    options: argparse.Namespace

    def __post_init__(self) -> None:
        self.top = self.folder / "checkout"
        self.runtimes = self.options.folder / "runtimes"
        self.environment = {"PATH": "/usr/bin:/bin", "TENON_CACHE_DIR": str(self.folder / "cache")}

    def write_build_files(self) -> None:
        library = self.library
        matches = {path for pattern in library.sources for path in self.top.glob(pattern)}
        matches -= {path for pattern in library.exclude for path in self.top.glob(pattern)}
        sources = sorted(str(path.relative_to(self.top)) for path in matches)
        if self.is_tenon:
            manifest = f'[package]\nname = "library"\n[bin.app]\nsources = ["{library.main}"]\n[native]\n'
            manifest += f"sources = {sources}\ninclude = {library.include}\n"
            manifest += f"publicDefines = {library.defines}\nlibs = {library.libs}\n"
            (self.top / "tenon.toml").write_text(manifest)
            return
        flags = [PROFILE_FLAGS[self.work.profile], *(f"-I{folder}" for folder in library.include)]
        flags += [f"-D{define}" for define in library.defines]
        libs = " ".join(f"-l{name}" for name in library.libs)
        self.environment["CC"] = "g++" if library.language == "c++" else "gcc"
        if self.work.peer == "clang":
            self.environment["CC"], libs = bundled_clang(self.runtimes)
            (self.top / "out").mkdir()
            for name in ("toolchain", "runtime"):
                (self.top / "out" / name).symlink_to(self.runtimes / "out" / name)
        ninja = build_ninja(" ".join(flags), {"library": sources}, {"app": library.main}, {"app": libs})
        (self.top / "build.ninja").write_bytes(ninja)

    def build(self) -> float:
        jobs = f"-j{self.options.jobs}"
        options = self.library.options if self.with_cmake else []
        if self.is_tenon:
            command = [self.options.tenon, "build", "--profile", self.work.profile, jobs, *options]
            return timed(command, self.top, self.environment)[0]
        seconds = 0.0
        if self.with_cmake and not (self.top / "out").exists():
            kind = "Debug" if self.work.profile == "debug" else "RelWithDebInfo"
            command = ["cmake", "-GNinja", "-Bout", f"-DCMAKE_BUILD_TYPE={kind}", *options]
            seconds = timed(command, self.top, self.environment)[0]
        command = ["ninja", jobs, *(["-Cout"] if self.with_cmake else [])]
        return seconds + timed(command, self.top, self.environment)[0]

    def program(self) -> Path:
        folder = f"out/{self.work.profile}/*" if self.is_tenon else "out"
        found = next(self.top.glob(f"{folder}/{self.library.program if self.with_cmake else 'app'}"), None)
        if found is None:
            raise WrongResultError(f"the build in {self.top} made no program")
        return found

    def clean(self) -> float:
        remove_tree(self.folder)
        with tarfile.open(next((self.options.folder / "archives").glob(f"{self.library.name}_*"))) as tar:
            tar.extractall(self.folder)
        next(self.folder.iterdir()).rename(self.top)
        if not self.with_cmake:
            self.write_build_files()
        if self.is_tenon:
            shutil.copytree(self.runtimes / ".cache", self.folder / "cache", symlinks=True)
        settle(0.1)
        seconds = self.build()
        self.program()
        return seconds

    def edit(self) -> float:
        mark = f"edit_{uuid.uuid4().hex}"
        with (self.top / self.library.unit).open("a") as unit:
            unit.write(f"int {mark} = 1;\n")
        seconds = self.build()
        if mark.encode() not in self.program().read_bytes():
            raise WrongResultError(f"{self.program()} lacks the edit")
        return seconds

    def prepare(self) -> None:
        """An edit starts from the clean build of the same profile, if one was timed."""
        if self.work.edits and not self.top.exists():
            self.clean()
        elif self.work.edits and not self.with_cmake:
            self.write_build_files()

    def run(self) -> float:
        return self.edit() if self.work.edits else self.clean()

    def peak_memory(self) -> None:
        return None

    def leave(self) -> None:
        """The build stays, for the edits."""


def ratio(measurement: Measurement) -> float:
    return statistics.median(measurement.seconds["Tenon"]) / statistics.median(measurement.seconds["Ninja"])


def time_library(library: Library, work: Work, with_cmake: bool, options: argparse.Namespace) -> Measurement:
    form = "CMake" if with_cmake else "manifest"
    folder = options.folder / library.name / f"{form}-{work.profile}-{work.peer}"
    sides = {
        tool: Checkout(library, work, with_cmake, tool == "Tenon", folder / tool, options)
        for tool in ("Tenon", "Ninja")
    }
    return alternate(
        f"{work.title}: {library.name}, {form}", None, sides, options.runs or (5 if work.edits else 3)
    )


def measure(options: argparse.Namespace, folder: Path) -> str:
    options.folder = folder
    libraries = [
        each
        for each in LIBRARIES
        if each.name in options.only or (not options.only and (options.held_back or not each.held_back))
    ]
    names = [each.name for each in libraries]
    fetch = [str(ROOT / "scripts/fetch-corpus"), str(folder / "archives"), *names]
    subprocess.run(fetch, stdout=subprocess.DEVNULL, check=True)
    make_runtimes(options, folder / "runtimes")
    forms: dict[str, Callable[[Library], bool]] = {
        "manifest": lambda library: bool(library.sources),
        "CMake": lambda library: bool(library.program),
    }
    measurements = []
    means = [["work", "form", "libraries", "geometric mean", "target"]]
    for work in (WORKS[name] for name in options.works or WORKS):
        # CMake cannot be told how to link with the bundled clang in a few words.
        for form in [each for each in options.form or forms if each == "manifest" or work.peer == "gcc"]:
            chosen = [each for each in libraries if each.language == work.language and forms[form](each)]
            timings = [time_library(each, work, form == "CMake", options) for each in chosen]
            measurements += timings
            ratios = [
                ratio(timing) for each, timing in zip(chosen, timings, strict=True) if not each.held_back
            ]
            if ratios:
                mean = statistics.geometric_mean(ratios)
                means.append([work.title, form, str(len(ratios)), f"{mean:.2f}", verdict(mean, work.target)])
    return f"{table(measurements)}\n\n{markdown(means)}"


def main() -> None:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("works", nargs="*", metavar="WORK", help=f"of {', '.join(WORKS)}")
    add("--only", action="append", default=[], choices=[each.name for each in LIBRARIES], metavar="LIBRARY")
    add("--form", action="append", choices=["manifest", "CMake"])
    add("--held-back", action="store_true", help="also the libraries that nothing was tuned on")
    options = parse(parser)
    refuse_unknown(parser, "work", options.works, WORKS)
    report(options, measure)


if __name__ == "__main__":
    main()
