#!/usr/bin/env python3
"""Times Tenon's no-op build at two sizes, ten times apart, and prints a table."""

import argparse
from pathlib import Path

from command import common_parser, parse, positive, report
from measurement import alternate, table, verdict
from scenarios import NoOp, Scenario
from tools import Tenon
from workspace import assembly_units

TARGET = 12  # For time and for memory.


def measure(options: argparse.Namespace, work: Path) -> str:
    tenon = Tenon(options.compiler, options.jobs, options.tenon, "auto")
    sides: dict[str, Scenario] = {
        f"{units:,} units": NoOp(tenon, assembly_units(units), work / f"growth-{units}")
        for units in (10 * options.units, options.units)
    }
    measurement = alternate("no-op", TARGET, sides, options.runs or 21)
    large, small = measurement.peak_kib.values()
    return f"{table([measurement])}\nTheir ratio is {large / small:.2f}, {verdict(large / small, TARGET)}."


if __name__ == "__main__":
    parser = common_parser(__doc__)
    parser.add_argument("--units", type=positive, default=10_000, help="the smaller size")
    report(parse(parser), measure)
