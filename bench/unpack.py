#!/usr/bin/env python3
"""Times what a large source archive costs, as medians of alternating runs, and prints a Markdown table.

`unpack` is `tenon fetch` of a `file:` URL on an empty cache, beside `tar x`: Tenon also copies and verifies
the archive, and hashes each file. `no-op` is an up-to-date build of one unit from that archive, beside one
of the same unit in the package itself.
"""

import argparse
import hashlib
import io
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

from compare import Measurement, describe_machine, spread, verdict
from scenarios import NoOp, settle
from tools import Tenon, WrongResultError, timed
from workspace import ROOT, Workspace, remove_tree, write_files

FILES_PER_FOLDER = 100
MAIN = b'#include <stdio.h>\n#include "d0/f0.h"\nint main(void) { puts("unpacked"); }\n'


def header(index: int) -> tuple[str, bytes]:
    """A path, and about 4 KiB that differ from every other file's and compress as source code does."""
    numbers = random.Random(index)
    lines = (
        f"extern int function_{numbers.getrandbits(32):x}(const char *name, int count);\n"
        for _ in range(numbers.randrange(10, 130))
    )
    return f"d{index // FILES_PER_FOLDER}/f{index}.h", "".join(lines).encode()


def write_archive(archive: Path, files: int) -> None:
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        for name, content in [("main.c", MAIN), *map(header, range(files - 1))]:
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


def one_unit(tables: str, sources: dict[str, bytes]) -> Workspace:
    return Workspace(
        profile="debug",
        tenon_files=sources | {"tenon.toml": f'[package]\nname = "app"\n\n{tables}'.encode()},
        ninja_files={},
        compiles=1,
        program="app",
        arguments=[],
        output="unpacked\n",
    )


def over_archive(archive: Path) -> Workspace:
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    tree = f'big = {{ url = "{archive.as_uri()}", hash = "sha256:{digest}" }}'
    return one_unit(f'[native.vendor]\n{tree}\n\n[bin.app]\nsources = ["@big/main.c"]\n', {})


def alternate(title: str, target: float, sides: dict[str, Callable[[], float]], runs: int) -> Measurement:
    """The first side is the one that the target limits. Each runs once untimed."""
    for run in sides.values():
        run()
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(runs):
        for name, run in sides.items():
            seconds[name].append(run())
        print(", ".join(f"{name} {times[-1]:.4f} s" for name, times in seconds.items()), file=sys.stderr)
    return Measurement(title, target, seconds, {})


def measure_unpack(tenon: Tenon, archive: Path, files: int, work: Path, runs: int) -> Measurement:
    def empty_folder() -> Path:
        # Nothing is removed between runs, so that no run pays for the removal of another.
        folder = Path(tempfile.mkdtemp(dir=work))
        settle()
        return folder

    def expect_all_files(folder: Path) -> None:
        if (found := sum(1 for _ in folder.rglob("f*.h")) + 1) != files:
            raise WrongResultError(f"{folder} holds {found} files of the archive, not {files}")

    def with_tenon() -> float:
        folder = empty_folder()
        write_files(folder / "checkout", over_archive(archive).tenon_files)
        environment = tenon.environment | {"TENON_CACHE_DIR": str(folder / "cache")}
        seconds, output = timed([tenon.command[0], "fetch", "--json"], folder / "checkout", environment)
        events = [json.loads(line) for line in output.splitlines()]
        if not any(event.get("kind") == "unpack" and event["outcome"] == "ran" for event in events):
            raise WrongResultError(f"Tenon unpacked nothing in {folder}")
        expect_all_files(folder / "cache")
        return seconds

    def with_tar() -> float:
        folder = empty_folder()
        seconds, _ = timed(["tar", "-xf", archive], folder, tenon.environment)
        expect_all_files(folder)
        return seconds

    title = f"unpacking a .tar.gz of {files:,} files"
    return alternate(title, 2.0, {"Tenon": with_tenon, "`tar x`": with_tar}, runs)


def measure_no_op(tenon: Tenon, archive: Path, files: int, work: Path, runs: int) -> Measurement:
    alone = one_unit('[bin.app]\nsources = ["main.c"]\n', dict([("main.c", MAIN), header(0)]))
    over = NoOp(tenon, over_archive(archive), work / "over")
    without = NoOp(tenon, alone, work / "without")
    over.prepare()
    without.prepare()
    return alternate(
        f"no-op build over {files:,} files", 1.5, {"Tenon": over.run, "no archive": without.run}, runs
    )


def table(measurements: list[Measurement]) -> str:
    rows = [["work", "runs", "Tenon", "beside", "ratio", "target"], ["---"] * 6]
    for m in measurements:
        (_, ours), (other, theirs) = m.seconds.items()
        ratio = statistics.median(ours) / statistics.median(theirs)
        rows.append(
            [
                m.title,
                str(len(ours)),
                spread(ours),
                f"{other}: {spread(theirs)}",
                f"{ratio:.2f}",
                verdict(ratio, m.target),
            ]
        )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--files", type=int, default=20_000, help="files in the archive; the targets are for 20,000")
    add("--runs", type=int, help="timed runs of each side; by default 5 for unpacking and 21 for the no-op")
    add("--tenon", type=Path, default=ROOT / "build/bin/tenon", metavar="PATH", help="the executable to time")
    options = parser.parse_args()

    if options.files < 2 or (options.runs is not None and options.runs < 1):
        parser.error("--files must be at least 2, and --runs positive")
    if not options.tenon.is_file():
        parser.error(f"{options.tenon} does not exist; scripts/quickstart builds it")
    if missing := [name for name in ("gcc", "ninja", "tar") if shutil.which(name) is None]:
        parser.error(f"not on PATH: {', '.join(missing)} (Debian: gcc ninja-build tar)")
    return options


def main() -> int:
    options = parse_options()
    compiler, jobs = str(shutil.which("gcc")), len(os.sched_getaffinity(0))
    tenon = Tenon(compiler, jobs, options.tenon.resolve(), "auto")
    work = Path(tempfile.mkdtemp(prefix="tenon-bench-")).resolve()
    try:
        archive = work / "big.tar.gz"
        write_archive(archive, options.files)
        measurements = [
            measure_unpack(tenon, archive, options.files, work, options.runs or 5),
            measure_no_op(tenon, archive, options.files, work, options.runs or 21),
        ]
    except (WrongResultError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        remove_tree(work)
    print(f"{table(measurements)}\n\n{describe_machine(compiler, jobs)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
