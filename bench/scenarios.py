"""The kinds of build that are timed. Each checks that the build it timed was the one it means."""

import dataclasses
import json
import os
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import Bazel, Build, Tenon, Tool, WrongResultError, timed
from workspace import Workspace, remove_tree, unit_path, unit_text, unit_value, write_files

# Tenon and ccache both distrust the times of a file that was only just written.
SETTLE_SECONDS = 2


def settle(seconds: float = SETTLE_SECONDS) -> None:
    """Lets new files age, and keeps their write-back out of the next timing."""
    os.sync()
    time.sleep(seconds)


class Scenario(ABC):
    """One tool's side of a comparison, in a folder of its own."""

    def __init__(self, tool: Tool, workspace: Workspace, folder: Path) -> None:
        self.tool = tool
        self.workspace = workspace
        self.folder = folder
        self.checkout = folder / "checkout"
        self.cache = folder / "cache"

    def prepare(self) -> None:
        """Brings the checkout up to date, reusing what an earlier invocation left."""
        write_files(self.checkout, self.tool.files(self.workspace))
        self.build()
        settle()
        self.build()

    @abstractmethod
    def run(self) -> float:
        """Times one build, and returns its seconds."""

    def peak_memory(self) -> int | None:
        """In KiB, where that is the tool's own and not a compiler's."""
        return None

    def build(self) -> Build:
        build = self.tool.build(self.workspace, self.checkout, self.cache)
        command = [str(self.tool.program(self.workspace, self.checkout)), *self.workspace.arguments]
        self.expect(
            "the program's output", subprocess.check_output(command, text=True), self.workspace.output
        )
        return build

    def memory_of_build(self) -> int:
        # Linux starts a child's peak at its parent's, so a parent smaller than Python must measure it.
        report = self.folder / "peak-memory"
        self.tool.build(
            self.workspace, self.checkout, self.cache, ["time", "--format=%M", f"--output={report}"]
        )
        return int(report.read_text())

    def build_afresh(self) -> Build:
        remove_tree(self.checkout)
        write_files(self.checkout, self.tool.files(self.workspace))
        settle()
        try:
            return self.build()
        finally:
            self.leave()

    def leave(self) -> None:
        self.tool.leave(self.checkout)

    def expect(self, what: str, actual: object, expected: object) -> None:
        if actual != expected:
            raise WrongResultError(
                f"{self.tool.name} in {self.checkout}: {what} is {actual!r}, not {expected!r}"
            )


class NoOp(Scenario):
    def run(self) -> float:
        build = self.build()
        self.expect("the number of steps", build.steps, 0)
        return build.seconds

    def peak_memory(self) -> int | None:
        if isinstance(self.tool, Bazel):
            return None  # Its memory is its server's.
        return self.memory_of_build()


class Audit(NoOp):
    """Tenon audits the program, while the others have nothing to do."""

    def run(self) -> float:
        if not isinstance(self.tool, Tenon):
            return super().run()
        command = [str(self.tool.executable), "audit", self.workspace.program, "--json"]
        seconds, output = timed(command, self.checkout, self.tool.environment)
        compiled = sum(each["source"] is not None for each in json.loads(output)["objects"])
        self.expect("the number of compiled objects", compiled, self.workspace.compiles)
        return seconds

    def peak_memory(self) -> None:
        return None


class Edit(Scenario):
    """For a workspace of one-line units."""

    def __init__(self, tool: Tool, workspace: Workspace, folder: Path) -> None:
        super().__init__(tool, workspace, folder)
        self.unit = (workspace.compiles - 1) // 2
        self.sum_of_others = int(workspace.output) - unit_value(self.unit)

    def change(self) -> None:
        value = time.time_ns()  # Never seen before, so in no cache.
        (self.checkout / unit_path(self.unit, self.workspace.units_per_package)).write_bytes(unit_text(value))
        self.workspace = dataclasses.replace(self.workspace, output=f"{self.sum_of_others + value}\n")

    def run(self) -> float:
        self.change()
        build = self.build()
        self.expect("the number of units compiled", build.compiled, 1)
        return build.seconds


class Clean(Scenario):
    def prepare(self) -> None:
        """Builds once, untimed, to bring the tool and the compiler into memory."""
        self.run()

    def run(self) -> float:
        remove_tree(self.cache)
        build = self.build_afresh()
        self.expect("the number of units compiled", build.compiled, self.workspace.compiles)
        return build.seconds


class CleanWithRuntime(Clean):
    """Keeps the cache, which has zig's runtime, and gives every unit a flag that it has never had."""

    def run(self) -> float:
        plain = self.workspace
        self.workspace = plain.with_flag(f"-DRUN={time.time_ns()}")
        build = self.build_afresh()
        self.workspace = plain
        self.expect("the number of units compiled", build.compiled, plain.compiles)
        return build.seconds


class WarmCache(Scenario):
    def __init__(self, tool: Tool, workspace: Workspace, folder: Path) -> None:
        super().__init__(tool.with_cache(), workspace, folder)

    def prepare(self) -> None:
        self.checkout = self.folder / "first-checkout"
        self.build_afresh()

    def run(self) -> float:
        # A folder that no earlier run used, in case a tool keeps state by folder outside the checkout.
        self.checkout = self.folder / f"checkout-{time.time_ns()}"
        build = self.build_afresh()
        self.expect("the number of units compiled", build.compiled, 0)
        self.expect("the number of cache hits", build.compiles_from_cache, self.workspace.compiles)
        remove_tree(self.checkout)
        return build.seconds


@dataclass(frozen=True)
class Timed:
    """A side that is one function, which returns its seconds."""

    work: Callable[[], float]
    warms_up: bool = False

    def prepare(self) -> None:
        for _ in range(2 if self.warms_up else 0):
            self.run()
            settle()

    def run(self) -> float:
        return self.work()

    def peak_memory(self) -> None:
        return None

    def leave(self) -> None:
        """The next scenario starts from this one's build."""
