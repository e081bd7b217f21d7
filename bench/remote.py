#!/usr/bin/env python3
"""Times builds from a warm nginx and an empty local cache beside a clean Ninja build, and prints a table."""

import argparse
import asyncio
import contextlib
import dataclasses
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from compare import describe_machine, spread, verdict
from scenarios import Clean, Scenario
from tools import Bazel, Build, Ninja, Tenon, WrongResultError, timed
from workspace import ROOT, Workspace, one_line_units, remove_tree

LOOPBACK = "127.0.0.1"
DELAY_SECONDS = 0.02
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


class Relay(asyncio.Protocol):
    """One end of a delayed connection: what arrives here leaves at the other end, late."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.peer: Relay = self
        self.transport: asyncio.Transport
        self.in_flight: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        # Timers that are due together may fire in any order, so the data waits in a queue of its own.
        self.in_flight.append(data)
        self.loop.call_later(DELAY_SECONDS, self.deliver)

    def connection_lost(self, exc: Exception | None) -> None:
        self.data_received(b"")

    def deliver(self) -> None:
        if not (data := self.in_flight.pop(0)):
            self.peer.transport.close()
        elif not self.peer.transport.is_closing():
            self.peer.transport.write(data)


class Entrance(Relay):
    def __init__(self, port: int) -> None:
        super().__init__()
        self.port = port
        self.early: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.connecting = self.loop.create_task(self.connect())

    def data_received(self, data: bytes) -> None:
        if self.peer is self:
            self.early.append(data)
        else:
            super().data_received(data)

    async def connect(self) -> None:
        await asyncio.sleep(2 * DELAY_SECONDS)  # TCP's handshake takes a round trip too.
        _, self.peer = await self.loop.create_connection(Relay, LOOPBACK, self.port)
        self.peer.peer = self
        for data in self.early:
            self.data_received(data)


def start_proxy(port: int) -> int:
    """Returns the port of a proxy that lasts as long as this process."""
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(lambda: Entrance(port), LOOPBACK, 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(server.sockets[0].getsockname()[1])


class RemoteTenon(Tenon):
    url = ""
    uploads = False

    def build(self, workspace: Workspace, folder: Path, cache: Path, wrapper: Sequence[str] = ()) -> Build:
        command = [*wrapper, *self.command, "--profile", workspace.profile, "-j", str(self.jobs)]
        command += ["--remote-cache", self.url, *(["--remote-upload"] if self.uploads else [])]
        seconds, output = timed(command, folder, self.environment | {"TENON_CACHE_DIR": str(cache)})
        actions = [event for event in map(json.loads, output.splitlines()) if event["type"] == "action"]
        compiles = [action["outcome"] for action in actions if action["kind"] == "compile"]
        return Build(seconds, len(actions), compiles.count("ran"), compiles.count("remote-cached"))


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


def measure(options: argparse.Namespace, work: Path, port: int) -> tuple[list[float], list[Route]]:
    workspace = one_line_units(options.units)
    tools: list[RemoteTenon | RemoteBazel] = [
        RemoteTenon(options.compiler, options.jobs, options.tenon.resolve(), "auto")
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
    for _ in range(options.runs):
        clean.append(ninja.run())
        for route in routes:
            route.tool.url = route.url
            route.seconds.append(NewMachine(route.tool, workspace, work / route.tool.name).run())
            print(f"{route.tool.name}, {route.name}: {route.seconds[-1]:.3f} s", file=sys.stderr)
    return clean, routes


def table(units: int, clean: list[float], routes: list[Route]) -> str:
    rows = [[f"{units:,} units", "time", "ratio", "target"], ["---"] * 4]
    rows.append(["Ninja, clean build", spread(clean), "1", ""])
    for route in routes:
        ratio, target = statistics.median(route.seconds) / statistics.median(clean), TARGETS[route.name]
        cells = [f"{route.tool.name} from nginx, {route.name}", spread(route.seconds), f"{ratio:.2f}"]
        rows.append([*cells, verdict(ratio, target) if isinstance(route.tool, Tenon) else ""])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--units", type=int, default=1000, help="one-line units; the targets are for 1,000")
    add("--runs", type=int, default=5, help="timed runs of each row")
    add(
        "--bazel", action="store_true", help="time Bazel on the same server too; installs it from conda-forge"
    )
    add("--tenon", type=Path, default=ROOT / "build/bin/tenon", metavar="PATH", help="the executable to time")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="for every tool")
    options = parser.parse_args()
    if min(options.units, options.runs, options.jobs) < 1:
        parser.error("--units, --runs and --jobs must be positive")
    if not options.tenon.is_file():
        parser.error(f"{options.tenon} does not exist; scripts/quickstart builds it")
    if missing := [name for name in ("gcc", "ninja") if shutil.which(name) is None]:
        parser.error(f"not on PATH: {', '.join(missing)} (Debian: gcc ninja-build)")
    options.compiler = str(shutil.which("gcc"))
    if Path(options.compiler).resolve().name == "ccache":
        parser.error(f"{options.compiler} is ccache; take its folder off PATH")
    return options


def main() -> int:
    options = parse_options()
    work = Path(tempfile.mkdtemp(prefix="tenon-bench-"))
    try:
        with nginx(work / "nginx") as port:
            clean, routes = measure(options, work, port)
    except (WrongResultError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        remove_tree(work)
    print(f"{table(options.units, clean, routes)}\n\n{describe_machine(options.compiler, options.jobs)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
