#!/usr/bin/env python3
"""Times builds from a warm nginx and an empty local cache beside a clean Ninja build, and prints a table."""

import argparse
import contextlib
import dataclasses
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from command import common_parser, parse, positive, report
from delay import LOOPBACK, start_proxy
from measurement import markdown, spread, verdict
from scenarios import Clean, Scenario
from tools import Bazel, Ninja, Tenon, WrongResultError
from workspace import ROOT, one_line_units, remove_tree

# The most that Tenon may take, as a multiple of Ninja's time.
TARGETS = {"directly": 0.15, "20 ms each way": 0.4}


@contextlib.contextmanager
def nginx(folder: Path) -> Iterator[int]:
    """Yields its port."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
    with subprocess.Popen([ROOT / "scripts/nginx-cache", str(port), folder]) as server:
        try:
            while not (folder / "pid").exists():
                if server.poll() is not None:
                    raise WrongResultError("nginx did not start")
                time.sleep(0.02)
            yield port
        finally:
            server.terminate()


class RemoteTenon(Tenon):
    url = ""
    uploads = False
    hit = "remote-cached"

    def options(self) -> list[str]:
        return ["--remote-cache", self.url, *(["--remote-upload"] if self.uploads else [])]


class RemoteBazel(Bazel):
    url = ""
    uploads = False

    def options(self, cache: Path) -> list[str]:
        # Its jobs also bound its lookups, so they are many, and only its compiles are held to the cores.
        limits = ["--jobs=64", f"--local_resources=cpu={self.jobs}"]
        return [
            *limits,
            f"--remote_cache={self.url}",
            f"--remote_upload_local_results={self.uploads}".lower(),
        ]


@dataclasses.dataclass
class Route:
    """One tool's builds through one URL."""

    name: str
    tool: RemoteTenon | RemoteBazel
    url: str
    seconds: list[float] = dataclasses.field(default_factory=list)


class NewMachine(Scenario):
    def prepare(self) -> None:
        remove_tree(self.cache)
        self.build_afresh()

    def run(self) -> float:
        remove_tree(self.cache)
        build = self.build_afresh()
        self.expect("the number of units compiled", build.compiled, 0)
        self.expect("the number of remote hits", build.compiles_from_cache, self.workspace.compiles)
        return build.seconds


def time_routes(options: argparse.Namespace, work: Path, port: int) -> tuple[list[float], list[Route]]:
    workspace = one_line_units(options.units)
    tools: list[RemoteTenon | RemoteBazel] = [
        RemoteTenon(options.compiler, options.jobs, options.tenon, "auto")
    ]
    if options.bazel:
        tools.append(RemoteBazel(options.compiler, options.jobs))
    urls = [f"http://{LOOPBACK}:{each}" for each in (port, start_proxy(port))]
    routes = [Route(name, tool, url) for tool in tools for name, url in zip(TARGETS, urls, strict=True)]

    ninja = Clean(Ninja(options.compiler, options.jobs), workspace, work / "ninja")
    ninja.prepare()
    for tool in tools:
        print(f"uploading with {tool.name}", file=sys.stderr)
        tool.url, tool.uploads = urls[0], True
        NewMachine(tool, workspace, work / f"{tool.name}-uploader").prepare()
        tool.uploads = False

    clean = []
    for _ in range(options.runs or 5):
        clean.append(ninja.run())
        for route in routes:
            route.tool.url = route.url
            route.seconds.append(NewMachine(route.tool, workspace, work / route.tool.name).run())
            print(f"{route.tool.name}, {route.name}: {route.seconds[-1]:.3f} s", file=sys.stderr)
    return clean, routes


def table(units: int, clean: list[float], routes: list[Route]) -> str:
    rows = [[f"{units:,} units", "time", "ratio", "target"]]
    rows.append(["Ninja, clean build", spread(clean), "1", ""])
    for route in routes:
        ratio, target = statistics.median(route.seconds) / statistics.median(clean), TARGETS[route.name]
        cells = [f"{route.tool.name} from nginx, {route.name}", spread(route.seconds), f"{ratio:.2f}"]
        rows.append([*cells, verdict(ratio, target) if isinstance(route.tool, Tenon) else ""])
    return markdown(rows)


def measure(options: argparse.Namespace, work: Path) -> str:
    with nginx(Path(tempfile.mkdtemp(dir=work)) / "nginx") as port:
        return table(options.units, *time_routes(options, work, port))


if __name__ == "__main__":
    parser = common_parser(__doc__)
    parser.add_argument("--units", type=positive, default=1000, help="the targets are for 1,000")
    parser.add_argument("--bazel", action="store_true", help="time Bazel from conda-forge on the same server")
    report(parse(parser), measure)
