"""Tenon and its peers behind one interface: run a timed build, and say what it did."""

import json
import os
import re
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workspace import ROOT, Workspace, remove_tree


class WrongResultError(Exception):
    """A build failed, or did other work than the scenario means to time."""


@dataclass(frozen=True)
class Build:
    seconds: float
    steps: int  # Of any kind, run or taken from a cache.
    compiled: int
    compiles_from_cache: int


def timed(command: Sequence[str | Path], folder: Path, environment: dict[str, str]) -> tuple[float, str]:
    """Returns the wall time and standard output, which goes to a file so that no reader competes."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        status = subprocess.call(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if status != 0:
            raise WrongResultError(
                f"{command[0]} exited with {status} in {folder}:\n{out.read()[-2000:]}{err.read()[-2000:]}"
            )
        return seconds, out.read()


class Tool(ABC):
    name: str

    def __init__(self, compiler: str, jobs: int) -> None:
        self.jobs = jobs
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), "CC": compiler}

    @abstractmethod
    def files(self, workspace: Workspace) -> dict[str, bytes]: ...

    @abstractmethod
    def program(self, workspace: Workspace, folder: Path) -> Path: ...

    @abstractmethod
    def build(self, workspace: Workspace, folder: Path, cache: Path, wrapper: Sequence[str] = ()) -> Build:
        """Builds in `folder`, with the command `wrapper` in front."""

    def with_cache(self) -> "Tool":
        """The tool as it is set up to share results between checkouts."""
        return self

    def leave(self, folder: Path) -> None:  # noqa: B027 (most tools leave nothing)
        """Ends and removes what builds in `folder` left outside it, apart from the cache."""


class Tenon(Tool):
    name = "Tenon"
    hit = "cached"  # The outcome of a step that came from the cache.

    def __init__(
        self, compiler: str, jobs: int, executable: Path, sandbox: str, toolchain: str = "host"
    ) -> None:
        super().__init__(compiler, jobs)
        self.executable = executable
        self.command = [str(executable), "build", "--json", "--toolchain", toolchain, "--sandbox", sandbox]

    def files(self, workspace: Workspace) -> dict[str, bytes]:
        return workspace.tenon_files

    def program(self, workspace: Workspace, folder: Path) -> Path:
        pattern = f"out/{workspace.profile}/*/{workspace.program}"
        found = list(folder.glob(pattern))
        if len(found) != 1:
            raise WrongResultError(f"{len(found)} files match {folder}/{pattern}")
        return found[0]

    def options(self) -> list[str]:
        return []

    def build(self, workspace: Workspace, folder: Path, cache: Path, wrapper: Sequence[str] = ()) -> Build:
        command = [
            *wrapper,
            *self.command,
            *self.options(),
            "--profile",
            workspace.profile,
            "-j",
            str(self.jobs),
        ]
        seconds, output = timed(command, folder, self.environment | {"TENON_CACHE_DIR": str(cache)})
        actions = [event for event in map(json.loads, output.splitlines()) if event["type"] == "action"]
        compiles = [action["outcome"] for action in actions if action["kind"] == "compile"]
        return Build(seconds, len(actions), compiles.count("ran"), compiles.count(self.hit))


class Ninja(Tool):
    name = "Ninja"

    def files(self, workspace: Workspace) -> dict[str, bytes]:
        return workspace.ninja_files

    def program(self, workspace: Workspace, folder: Path) -> Path:
        return folder / "out" / workspace.program

    def build(self, workspace: Workspace, folder: Path, cache: Path, wrapper: Sequence[str] = ()) -> Build:
        command = [*wrapper, "ninja", "-j", str(self.jobs)]
        caches = {"ZIG_GLOBAL_CACHE_DIR": str(cache), "ZIG_LOCAL_CACHE_DIR": str(cache)}
        seconds, output = timed(command, folder, self.environment | caches | {"NINJA_STATUS": "step "})
        steps = [line.split()[1] for line in output.splitlines() if line.startswith("step ")]
        return Build(seconds, len(steps), steps.count("compile"), 0)

    def with_cache(self) -> Tool:
        return NinjaWithCcache(self.environment["CC"], self.jobs)


class NinjaWithCcache(Ninja):
    name = "ccache"

    def build(self, workspace: Workspace, folder: Path, cache: Path, wrapper: Sequence[str] = ()) -> Build:
        # With the folder unhashed, another checkout gets direct hits, which are ccache's fastest.
        self.environment |= {"LAUNCHER": "ccache", "CCACHE_DIR": str(cache), "CCACHE_NOHASHDIR": "1"}
        self.ccache("--zero-stats")
        build = super().build(workspace, folder, cache, wrapper)
        counters = dict(line.split("\t") for line in self.ccache("--print-stats").splitlines())
        hits = int(counters["direct_cache_hit"])
        return Build(build.seconds, build.steps, build.compiled - hits, hits)

    def ccache(self, option: str) -> str:
        return subprocess.check_output(["ccache", option], env=self.environment, text=True)


class Bazel(Tool):
    """For a workspace of one-line units. Its server lives until the folder is left."""

    name = "Bazel"

    def files(self, workspace: Workspace) -> dict[str, bytes]:
        sources = {path: text for path, text in workspace.ninja_files.items() if path.endswith(".c")}
        packages = sorted({path.split("/")[1] for path in sources if path.startswith("packages/")})
        rules = [
            f'cc_library(name = "{name}", srcs = glob(["packages/{name}/src/*.c"]), alwayslink = True)'
            for name in packages
        ]
        rules.append(f'cc_binary(name = "app", srcs = ["main.c"], deps = {json.dumps(packages)})')
        return sources | {"WORKSPACE": b"", "BUILD": "\n".join(rules).encode()}

    def program(self, workspace: Workspace, folder: Path) -> Path:
        return folder / "bazel-bin/app"

    def options(self, cache: Path) -> list[str]:
        return [f"--jobs={self.jobs}"]

    def build(self, workspace: Workspace, folder: Path, cache: Path, wrapper: Sequence[str] = ()) -> Build:
        report = folder.with_name("events.json")
        command = ["build", "//:app", "-c", "dbg", *self.options(cache), f"--build_event_json_file={report}"]
        seconds = self.bazel(command, folder)
        events = report.read_text()
        runners = {
            name: int(count) for name, count in re.findall(r'"name":"([a-z -]+)","count":(\d+)', events)
        }
        found = sum(count for name, count in runners.items() if name.endswith("cache hit"))
        ran = sum(count for name, count in runners.items() if "sandbox" in name or name == "local")
        compiles = sum(map(int, re.findall(r'"mnemonic":"CppCompile","actionsExecuted":"(\d+)"', events)))
        # It counts hits by runner and not by kind, so they are taken for compiles first.
        return Build(seconds, ran + found, max(compiles - found, 0), min(compiles, found))

    def with_cache(self) -> Tool:
        return BazelWithDiskCache(self.environment["CC"], self.jobs)

    def leave(self, folder: Path) -> None:
        if self.output_base(folder).exists():
            self.bazel(["shutdown"], folder)
            remove_tree(self.output_base(folder))

    @staticmethod
    def output_base(folder: Path) -> Path:
        return folder.with_name(f"{folder.name}-bazel")

    def bazel(self, words: list[str], folder: Path) -> float:
        command = [str(ROOT / "scripts/bazel-peer"), f"--output_base={self.output_base(folder)}", *words]
        return timed(command, folder, dict(os.environ) | self.environment)[0]


class BazelWithDiskCache(Bazel):
    def options(self, cache: Path) -> list[str]:
        return [*super().options(cache), f"--disk_cache={cache}"]
