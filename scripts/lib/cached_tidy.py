"""Runs clang-tidy on the units whose result is not already known.

A result is keyed by the tool, its configuration, the unit's flags, and the content of the unit and
of all that it includes. The checkout's folder is taken out of keys and results, so clones share them.
Includes are scanned anew at each run, so a header that newly shadows another is seen.

Where the build precompiles a header, so does this, with clang, for the length of the run.
"""

import argparse
import contextlib
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROOT_MARK = "<root>"
CLANG = "clang++-19"
SCAN_DEPS = "clang-scan-deps-19"
TIDY = ["clang-tidy-19", "--quiet", "--warnings-as-errors=*"]
PLUGIN_SOURCE = ROOT / "scripts/tidy/own_code.cc"
KEEP_SECONDS = 30 * 24 * 3600

FINDING_START = re.compile(r"^(?=\S.*:\d+:\d+: (?:error|warning): )", re.MULTILINE)
PLACE = re.compile(rf"^{ROOT_MARK}/([^:\n]+)(?=:\d+:\d+: )", re.MULTILINE)
TALLY = re.compile(r"^\d+ (?:warning|error)s? .*(?:generated\.|as errors?)\n", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: str
    flags: tuple[str, ...]
    pch_header: str | None  # It comes before the source, and holds only system headers.


@dataclass(frozen=True)
class Result:
    passed: bool
    output: str


def portable(text: str) -> str:
    return text.replace(str(ROOT), ROOT_MARK)


def find_tool(name: str) -> Path:
    path = shutil.which(name)
    if path is None:
        sys.exit(f"error: {name} is not on PATH")
    return Path(path)


def read_unit(entry: dict[str, str]) -> Unit:
    flags = []
    pch_header = None
    words = iter(shlex.split(entry["command"])[1:])
    for word in words:
        if word in ("-c", "-o"):
            next(words)
        elif word == "-include":
            header = next(words)
            if header.endswith("/cmake_pch.hxx"):
                pch_header = header
            else:
                flags += [word, header]
        elif word != "-Werror":  # Warnings are errors anyway; without it, CI and developers share results.
            flags.append(word)
    source = Path(entry["directory"], entry["file"]).resolve()
    return Unit(source, entry["directory"], (*flags, "-Wno-unknown-warning-option"), pch_header)


def read_units(build: Path) -> dict[Path, Unit]:
    """Reads CMake's compile commands, as clang would be given them."""
    units = map(read_unit, json.loads((build / "compile_commands.json").read_text()))
    return {unit.source: unit for unit in units}


def write_database(units: list[Unit], folder: Path) -> None:
    clang = str(find_tool(CLANG))
    entries = []
    for unit in units:
        # After -Xclang, the driver does not look for gcc's precompiled form beside the header.
        first = ["-Xclang", "-include", "-Xclang", unit.pch_header] if unit.pch_header else []
        arguments = [clang, *unit.flags, *first, "-c", str(unit.source)]
        entries.append({"file": str(unit.source), "directory": unit.directory, "arguments": arguments})
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def scan_includes(database: Path, jobs: int) -> dict[Path, list[Path]]:
    """Maps each unit to the files that it reads. A unit that does not preprocess is left out."""
    command = [SCAN_DEPS, f"--compilation-database={database}/compile_commands.json"]
    scan = subprocess.run(
        [*command, "--format=experimental-full", "-j", str(jobs)], capture_output=True, text=True, check=False
    )
    if not scan.stdout:
        sys.exit(f"error: {SCAN_DEPS} failed:\n{scan.stderr}")
    commands = [c for unit in json.loads(scan.stdout)["translation-units"] for c in unit["commands"]]
    real = {name: Path(name).resolve() for name in {n for c in commands for n in c["file-deps"]}}
    return {Path(c["input-file"]).resolve(): sorted({real[n] for n in c["file-deps"]}) for c in commands}


def choose_sources(
    files: list[Path], units: dict[Path, Unit], includes: dict[Path, list[Path]]
) -> tuple[set[Path], list[Path]]:
    """Returns units that cover the files between them, and the files that no unit reads."""
    chosen = {file for file in files if file in units}
    unread = []
    for file in files:
        if file in units:
            continue
        readers = [source for source, read in includes.items() if file in read]
        if not readers:
            unread.append(file)
        elif chosen.isdisjoint(readers):
            own = file.with_suffix(".cc")
            chosen.add(own if own in readers else min(readers, key=lambda source: len(includes[source])))
    return chosen, unread


class PrecompiledHeaders:
    """Makes each at its first use, once for all the units that differ only in their folders and warnings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()
        self.made: dict[tuple[str, ...], Path] = {}

    def flags_for(self, unit: Unit) -> list[str]:
        if unit.pch_header is None:
            return []
        shared = [flag for flag in unit.flags if flag.startswith(("-std=", "-O", "-f", "-pthread", "-D"))]
        command = (CLANG, *shared, "-fpch-instantiate-templates", "-x", "c++-header", unit.pch_header)
        with self.lock:
            if command not in self.made:
                output = self.folder / f"{len(self.made)}.pch"
                subprocess.run([*command, "-w", "-o", str(output)], check=True)
                self.made[command] = output
            return ["-include-pch", str(self.made[command])]


class Linter:
    def __init__(self, cache: Path, headers: PrecompiledHeaders, plugin: Path) -> None:
        self.plugin = plugin
        self.cache = cache
        self.headers = headers
        self.digests: dict[tuple[Path, int, int], str] = {}
        # `--version` also names this machine's processor, which has no bearing on results.
        version = subprocess.check_output([TIDY[0], "--version"], text=True)
        self.tool = [*TIDY, *re.findall(r".*version.*", version), self.digest(find_tool(TIDY[0]))]
        self.tool += [self.digest(PLUGIN_SOURCE), self.digest(Path(__file__))]

    def digest(self, file: Path) -> str:
        try:
            status = file.stat()
            state = (file, status.st_ctime_ns, status.st_size)
            if state not in self.digests:
                content = file.read_bytes()
                if file.is_relative_to(ROOT):  # A configured header may name the checkout.
                    content = content.replace(bytes(ROOT), ROOT_MARK.encode())
                self.digests[state] = hashlib.sha256(content).hexdigest()
            return self.digests[state]
        except FileNotFoundError:
            return "absent"

    def entry(self, unit: Unit, includes: list[Path]) -> Path:
        configs = [folder / ".clang-tidy" for folder in unit.source.parents if folder.is_relative_to(ROOT)]
        contents = sorted(f"{portable(str(file))} {self.digest(file)}" for file in [*configs, *includes])
        command = [portable(word) for word in [unit.directory, str(unit.source), *unit.flags]]
        return self.cache / hashlib.sha256(json.dumps([self.tool, command, contents]).encode()).hexdigest()

    def check(self, unit: Unit, includes: list[Path] | None) -> tuple[Result, float | None]:
        """Returns the unit's result, and the seconds that it took unless it was cached."""
        entry = None if includes is None else self.entry(unit, includes)
        if entry is not None and (known := load(entry)) is not None:
            return known, None

        flags = [*unit.flags, *self.headers.flags_for(unit)]
        start = time.monotonic()
        tidy = subprocess.run(
            [*TIDY, f"--load={self.plugin}", str(unit.source), "--", *flags],
            cwd=unit.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        result = Result(tidy.returncode == 0, portable(TALLY.sub("", tidy.stdout)))
        # Neither a crash nor the verdict on a file that was edited meanwhile says anything about this key.
        if includes is not None and tidy.returncode in (0, 1) and self.entry(unit, includes) == entry:
            store(self.entry(unit, includes), result)
        return result, time.monotonic() - start


def load(entry: Path) -> Result | None:
    try:
        result = Result(**json.loads(entry.read_text()))
        os.utime(entry)
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return result


def store(entry: Path, result: Result) -> None:
    with tempfile.NamedTemporaryFile("w", dir=entry.parent, delete=False) as scratch:
        json.dump(vars(result), scratch)
    Path(scratch.name).replace(entry)


def evict(cache: Path) -> None:
    for entry in cache.iterdir():
        with contextlib.suppress(FileNotFoundError):  # Another run may be at it too.
            if entry.stat().st_mtime < time.time() - KEEP_SECONDS:
                entry.unlink()


def findings(output: str) -> list[str]:
    """Splits clang-tidy's output, naming each header where it is kept and not by its link in build/."""
    output = PLACE.sub(lambda place: os.path.relpath((ROOT / place[1]).resolve(), ROOT), output)
    return [part for part in FINDING_START.split(output.replace(f"{ROOT_MARK}/", "")) if part.strip()]


def check_all(linter: Linter, units: list[Unit], includes: dict[Path, list[Path]], jobs: int) -> bool:
    # The largest go first, so that the run does not end on one long unit.
    units = sorted(units, key=lambda unit: -len(includes.get(unit.source, [])))
    shown: set[str] = set()
    cached = failed = 0
    pool = ThreadPoolExecutor(jobs)
    try:
        pending = {pool.submit(linter.check, unit, includes.get(unit.source)): unit for unit in units}
        for future in as_completed(pending):
            result, seconds = future.result()
            name = pending[future].source.relative_to(ROOT)
            cached += seconds is None
            failed += not result.passed
            if seconds is not None or not result.passed:
                took = "cached" if seconds is None else f"{seconds:.0f} s"
                print(f"{name}: {'clean' if result.passed else 'FAILED'} ({took})", flush=True)
            for finding in findings(result.output):
                if finding not in shown:  # A header's findings come from every unit that includes it.
                    shown.add(finding)
                    print(finding, end="", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(f"clang-tidy: {len(units)} units, {cached} from the cache, {failed} with findings")
    return failed == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder of compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True, help="the folder that keeps results")
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("files", type=Path, nargs="+", help="sources and headers")
    options = parser.parse_args()

    files = [file.resolve() for file in options.files]
    units = read_units(options.build)
    options.cache.mkdir(parents=True, exist_ok=True)
    evict(options.cache)

    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch)
        write_database(list(units.values()), database)
        includes = scan_includes(database, options.jobs)
        sources, unread = choose_sources(files, units, includes)
        plugin = options.build.resolve() / "libtenon_tidy_plugin.so"
        linter = Linter(options.cache, PrecompiledHeaders(database), plugin)
        passed = check_all(linter, [units[source] for source in sorted(sources)], includes, options.jobs)

    for file in unread:
        print(f"{file.relative_to(ROOT)}: error: no target compiles or includes this file")
    return 0 if passed and not unread else 1


if __name__ == "__main__":
    sys.exit(main())
