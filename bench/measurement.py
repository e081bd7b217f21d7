"""Alternating runs, and their table."""

import statistics
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol


class Side(Protocol):
    """What one tool does in a comparison; see scenarios.Scenario."""

    def prepare(self) -> None: ...
    def run(self) -> float: ...
    def peak_memory(self) -> int | None: ...
    def leave(self) -> None: ...


@dataclass(frozen=True)
class Measurement:
    title: str
    target: float | None
    seconds: dict[str, list[float]]  # By tool, like `peak_kib`.
    peak_kib: dict[str, int]


def alternate(title: str, target: float | None, sides: Mapping[str, Side], runs: int) -> Measurement:
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    try:
        for name, side in sides.items():
            print(f"{title}: preparing {name}", file=sys.stderr)
            side.prepare()
        for _ in range(runs):
            for name, side in sides.items():
                seconds[name].append(side.run())
            latest = ", ".join(f"{name} {times[-1]:.4f} s" for name, times in seconds.items())
            print(f"{title}: {latest}", file=sys.stderr)
        peaks = {name: peak for name, side in sides.items() if (peak := side.peak_memory()) is not None}
    finally:
        for side in sides.values():
            side.leave()
    return Measurement(title, target, seconds, peaks)


def spread(seconds: list[float]) -> str:
    median = statistics.median(seconds)
    factor, unit, digits = (1000, "ms", 1) if median < 1 else (1, "s", 2)
    middle, low, high = (f"{value * factor:.{digits}f}" for value in (median, min(seconds), max(seconds)))
    return f"{middle} {unit} ({low} to {high})"


def verdict(ratio: float, target: float | None) -> str:
    return "" if target is None else f"at most {target:.2f}: {'met' if ratio <= target else 'MISSED'}"


def markdown(rows: list[list[str]]) -> str:
    """The first row is the header."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def table(measurements: list[Measurement]) -> str:
    """The ratio is the first column's to the second's."""
    tools = list(dict.fromkeys(tool for m in measurements for tool in m.seconds))
    header = ["work", "runs", *tools, *(["ratio", "target"] if len(tools) > 1 else [])]
    rows = [header]
    for m in measurements:
        cells = [m.title, str(len(m.seconds[tools[0]]))]
        cells += [spread(m.seconds[tool]) if tool in m.seconds else "" for tool in tools]
        if len(tools) > 1:
            ratio = statistics.median(m.seconds[tools[0]]) / statistics.median(m.seconds[tools[1]])
            cells += [f"{ratio:.2f}", verdict(ratio, m.target)]
        rows.append(cells)

    lines = [markdown(rows)]
    for m in measurements:
        if m.peak_kib:
            peaks = ", ".join(f"{tool} {kib / 1024:.1f} MiB" for tool, kib in m.peak_kib.items())
            lines += ["", f"Peak memory ({m.title}): {peaks}."]
    return "\n".join(lines)
