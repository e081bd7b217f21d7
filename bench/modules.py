#!/usr/bin/env python3
"""Times 200 C++20 modules with Tenon's defaults, beside CMake and Ninja with the same clang."""

import argparse
import subprocess
import uuid
from functools import partial
from pathlib import Path

from command import common_parser, parse, report
from measurement import alternate, table
from scenarios import Timed, settle
from tools import WrongResultError, timed
from workspace import ROOT, remove_tree, write_files

MODULES = 200
LAYER = 20  # Each module imports three of the layer below.
EDITED = MODULES // 2

MODULE = """export module m{index};
{imports}
export namespace m{index} {{
template <class T> struct Pair {{ T first, second; T sum() const {{ return first + second; }} }};
class Counter {{
 public:
  void add(int step) {{ for (int i = 0; i < step; ++i) total_ += Pair<int>{{i, 1}}.sum(); }}
  int total() const {{ return total_; }}
 private:
  int total_ = 0;
}};
inline int twice(int value) {{ return 2 * value; }}
const char* mark() {{ return "{mark}"; }}
int value() {{ Counter counter; counter.add(3); return counter.total(){terms}; }}
}}
"""

CMAKE_LISTS = """cmake_minimum_required(VERSION 3.28)
project(app CXX)
set(CMAKE_CXX_STANDARD 20)
file(GLOB interfaces *.cppm)
add_executable(app main.cc)
target_sources(app PRIVATE FILE_SET CXX_MODULES FILES ${interfaces})
"""


def module(index: int, mark: str = "") -> bytes:
    below = index // LAYER * LAYER - LAYER
    imported = [below + (index + step) % LAYER for step in (0, 1, 7)] if below >= 0 else []
    imports = "".join(f"import m{other};\n" for other in imported)
    terms = "".join(f" + m{other}::twice(m{other}::mark() != nullptr)" for other in imported)
    return MODULE.format(index=index, imports=imports, terms=terms, mark=mark).encode()


def sources() -> dict[str, bytes]:
    top = range(MODULES - LAYER, MODULES)
    main = "".join(f"import m{index};\n" for index in top)
    main += f"int main() {{ return {' + '.join(f'm{index}::value()' for index in top)} != {12 * LAYER}; }}\n"
    files = {f"m{index}.cppm": module(index) for index in range(MODULES)}
    manifest = '[package]\nname = "app"\n[bin.app]\nsources = ["*.cppm", "main.cc"]\n'
    return files | {
        "main.cc": main.encode(),
        "tenon.toml": manifest.encode(),
        "CMakeLists.txt": CMAKE_LISTS.encode(),
    }


class Checkout:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.options = options
        self.top = folder / "checkout"
        self.cache = folder / "cache"
        self.runtimes = folder / "runtimes"
        self.is_tenon = folder.name == "Tenon"

    def tenon(self, folder: Path, cache: Path) -> float:
        command = [self.options.tenon, "build", f"-j{self.options.jobs}"]
        return timed(command, folder, {"PATH": "/usr/bin:/bin", "TENON_CACHE_DIR": str(cache)})[0]

    def restore_cache(self) -> None:
        """It holds zig's runtime, and nothing else."""
        if not self.runtimes.exists():
            files = {"main.cc": b"int main() {}", "e.cppm": b"", "tenon.toml": sources()["tenon.toml"]}
            write_files(self.runtimes / "project", files)
            self.tenon(self.runtimes / "project", self.runtimes / "cache")
        remove_tree(self.cache)
        subprocess.run(["cp", "-a", self.runtimes / "cache", self.cache], check=True)

    def configure(self) -> None:
        tools = self.options.tenon.parent.parent / "libexec/tenon/toolchain/bin"
        compiler = self.top.parent / "clang++"
        compiler.write_text(
            f'#!/bin/sh\nexec {tools}/zig clang --driver-mode=g++ -fuse-ld=lld -B{tools} "$@"\n'
        )
        compiler.chmod(0o755)
        options = [f"-DCMAKE_CXX_COMPILER={compiler}", "-DCMAKE_BUILD_TYPE=Debug"]
        options += [f"-DCMAKE_CXX_COMPILER_CLANG_SCAN_DEPS={next(tools.glob('clang-scan-deps-*'))}"]
        options += ["-DCMAKE_CXX_FLAGS=--target=x86_64-linux-gnu"]
        timed([self.options.cmake, "-GNinja", "-Bout", *options], self.top, {"PATH": "/usr/bin:/bin"})

    def program(self) -> Path:
        return next(self.top.glob("out/debug/*/app" if self.is_tenon else "out/app"))

    def build(self) -> float:
        if self.is_tenon:
            seconds = self.tenon(self.top, self.cache)
        else:
            seconds = timed(
                ["ninja", "-Cout", f"-j{self.options.jobs}"], self.top, {"PATH": "/usr/bin:/bin"}
            )[0]
        subprocess.run([self.program()], check=True)
        return seconds

    def clean(self) -> float:
        """CMake's configure step is not timed."""
        remove_tree(self.top)
        write_files(self.top, sources())
        if self.is_tenon:
            self.restore_cache()
        else:
            self.configure()
        settle()
        return self.build()

    def edit(self) -> float:
        mark = uuid.uuid4().hex
        (self.top / f"m{EDITED}.cppm").write_bytes(module(EDITED, mark))
        seconds = self.build()
        if mark.encode() not in self.program().read_bytes():
            raise WrongResultError(f"{self.program()} lacks the edit")
        return seconds


def measure(options: argparse.Namespace, work: Path) -> str:
    if options.cmake is None:
        options.cmake = subprocess.check_output([ROOT / "scripts/new-tools"], text=True).strip() + "/cmake"
    checkouts = {tool: Checkout(work / tool, options) for tool in ("Tenon", "Ninja")}
    scenarios = [("clean", Checkout.clean, 0.9), ("an edit to one function's body", Checkout.edit, 0.5)]
    return table(
        [
            alternate(
                f"{MODULES} modules: {title}",
                target,
                {tool: Timed(partial(run, checkout)) for tool, checkout in checkouts.items()},
                options.runs or 3,
            )
            for title, run, target in scenarios
        ]
    )


def main() -> None:
    parser = common_parser(__doc__)
    parser.add_argument("--cmake", metavar="PATH", help="3.28 or newer; by default one from conda-forge")
    report(parse(parser), measure)


if __name__ == "__main__":
    main()
