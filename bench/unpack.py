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
import random
import statistics
import tarfile
import tempfile
from pathlib import Path

from command import common_parser, parse, positive, report
from measurement import Measurement, alternate, markdown, spread, verdict
from scenarios import NoOp, Scenario, settle
from tools import Tenon, WrongResultError, timed
from workspace import Workspace, write_files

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


class TarUnpacks(Scenario):
    def __init__(self, tenon: Tenon, archive: Path, files: int, folder: Path) -> None:
        super().__init__(tenon, over_archive(archive), folder)
        self.executable, self.archive, self.files = tenon.executable, archive, files

    def prepare(self) -> None:
        self.run()

    def run(self) -> float:
        # Nothing is removed between runs, so that no run pays for the removal of another.
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        settle()
        seconds = self.unpack(folder)
        self.expect("the number of files", sum(1 for _ in folder.rglob("f*.h")) + 1, self.files)
        return seconds

    def unpack(self, folder: Path) -> float:
        return timed(["tar", "-xf", self.archive], folder, self.tool.environment)[0]


class TenonUnpacks(TarUnpacks):
    def unpack(self, folder: Path) -> float:
        write_files(folder / "checkout", self.workspace.tenon_files)
        environment = self.tool.environment | {"TENON_CACHE_DIR": str(folder / "cache")}
        seconds, output = timed([self.executable, "fetch", "--json"], folder / "checkout", environment)
        events = [json.loads(line) for line in output.splitlines()]
        if not any(event.get("kind") == "unpack" and event["outcome"] == "ran" for event in events):
            raise WrongResultError(f"Tenon unpacked nothing in {folder}")
        return seconds


def table(measurements: list[Measurement]) -> str:
    rows = [["work", "runs", "Tenon", "beside", "ratio", "target"]]
    for m in measurements:
        (_, ours), (other, theirs) = m.seconds.items()
        ratio = statistics.median(ours) / statistics.median(theirs)
        times = [spread(ours), f"{other}: {spread(theirs)}"]
        rows.append([m.title, str(len(ours)), *times, f"{ratio:.2f}", verdict(ratio, m.target)])
    return markdown(rows)


def measure(options: argparse.Namespace, work: Path) -> str:
    tenon, files = Tenon(options.compiler, options.jobs, options.tenon, "auto"), options.files
    archive = work / "big.tar.gz"
    write_archive(archive, files)
    unpacking: dict[str, Scenario] = {
        "Tenon": TenonUnpacks(tenon, archive, files, work),
        "`tar x`": TarUnpacks(tenon, archive, files, work),
    }
    alone = one_unit('[bin.app]\nsources = ["main.c"]\n', dict([("main.c", MAIN), header(0)]))
    no_op: dict[str, Scenario] = {
        "Tenon": NoOp(tenon, over_archive(archive), work / "over"),
        "no archive": NoOp(tenon, alone, work / "without"),
    }
    return table(
        [
            alternate(f"unpacking a .tar.gz of {files:,} files", 2, unpacking, options.runs or 5),
            alternate(f"no-op build over {files:,} files", 1.5, no_op, options.runs or 21),
        ]
    )


if __name__ == "__main__":
    parser = common_parser(__doc__)
    parser.add_argument("--files", type=positive, default=20_000, help="the targets are for 20,000")
    parsed = parse(parser)
    if parsed.files < 2:
        parser.error("--files must be at least 2")
    report(parsed, measure)
