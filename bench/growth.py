#!/usr/bin/env python3
"""Times Tenon's no-op build at two sizes, ten times apart, and prints a table."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from compare import alternate, table, verdict
from scenarios import NoOp, Scenario
from tools import Tenon
from workspace import ROOT, assembly_units, remove_tree

TARGET = 12  # For time and for memory.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--units", type=int, default=10_000, help="the smaller size; the target is for 10,000")
    add("--work", type=Path, metavar="DIR", help="keep the workspaces here, and reuse those that are there")
    add("--tenon", type=Path, default=ROOT / "build/bin/tenon", metavar="PATH", help="the executable to time")
    options = parser.parse_args()

    tenon = Tenon(str(shutil.which("gcc")), len(os.sched_getaffinity(0)), options.tenon.resolve(), "auto")
    work = (options.work or Path(tempfile.mkdtemp(prefix="tenon-bench-"))).resolve()
    sides: dict[str, Scenario] = {
        f"{units:,} units": NoOp(tenon, assembly_units(units), work / f"growth-{units}")
        for units in (10 * options.units, options.units)
    }
    try:
        measurement = alternate("no-op", TARGET, sides, runs=21)
    finally:
        if options.work is None:
            remove_tree(work)
    large, small = measurement.peak_kib.values()
    sys.stdout.write(
        f"{table([measurement])}\nTheir ratio is {large / small:.2f}, {verdict(large / small, TARGET)}.\n"
    )


if __name__ == "__main__":
    main()
