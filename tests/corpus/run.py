"""Tries Tenon on the projects of projects.toml, and on the test suites of Meson and CMake.

A project that does not build, or that fails a test, is tried under its own tools too. It counts against
Tenon only if it does better there, and projects.toml gives no reason. scripts/test-corpus starts this.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from outcome import Project, with_own_tools, with_tenon

ROOT = Path(__file__).resolve().parents[2]
TABLE = tomllib.loads((Path(__file__).parent / "projects.toml").read_text())


def unpack(name, work):
    folder = work / "sources" / name
    if not folder.exists():
        listed = subprocess.check_output([ROOT / "scripts/fetch-corpus", work / "archives", name], text=True)
        folder.mkdir(parents=True)
        archive = work / "archives" / listed.split("\t")[1]
        subprocess.run(["tar", "-xf", archive, "-C", folder, "--strip-components=1"], check=True)
    return folder


def meson_case(folder):
    """With the first choice of each option that the case's test.json varies."""
    described = folder / "test.json"
    matrix = json.loads(described.read_text()).get("matrix", {}) if described.exists() else {}
    options = [
        f"{name}={str(values[0]['val']).lower() if isinstance(values[0]['val'], bool) else values[0]['val']}"
        for name, values in matrix.get("options", {}).items()
        if values[0]["val"] is not None
    ]
    return Project(f"meson/{folder.name}", folder, "meson", options, ["*"])


def cmake_case(case, tests, top, beside):
    """Some cases reach into the folders beside theirs."""
    for folder in (case, *beside):
        shutil.copytree(tests / folder, top / folder, dirs_exist_ok=True)
    write_manifest(case, {"source": case}, top, [])
    return Project(f"cmake/{case}", top, of_machine=["*"], source=case), top


def write_manifest(name, row, top, uses):
    """Only a project that needs a manifest gets one."""
    manifest = top / "tenon.toml"
    manifest.unlink(missing_ok=True)
    if "source" not in row and not uses:
        return
    lines = [
        "[package]",
        f'name = "{name}"',
        f"[{row.get('from', 'cmake')}]",
        f'source = "{row.get("source", ".")}"',
    ]
    lines += ["[dependencies]", *(f'{used} = {{ path = "{ROOT / "examples" / used}" }}' for used in uses)]
    manifest.write_text("\n".join(lines) + "\n")


def projects_of(name, options):
    """Gives each project with the folder that holds all its files."""
    row, top = TABLE["projects"][name], unpack(name, options.work)
    if name == "meson":
        folders = sorted((top / "test cases/common").glob("*/meson.build"))
        return [(meson_case(path.parent), path.parent) for path in folders]
    if name == "cmake":
        tests = top / "Tests"
        return [
            cmake_case(case, tests, options.work / "cases" / case, row["beside"]) for case in row["cases"]
        ]
    write_manifest(name, row, top, row.get("uses", []) if options.target or "system" not in row else [])
    project = Project(name, top, row.get("from", "cmake"), row.get("options", []), row.get("system", []))
    project.source = row.get("source", "")
    if options.target:
        project.options, project.of_machine = project.options + row.get("cross", []), []
    return [(project, top)]


def judge(project, top, options):
    """Returns what went worse than under the project's own tools, and a line about the rest."""
    log = options.work / "logs" / f"{project.name.replace('/', '-')}.log"
    log.write_text("")
    ours = with_tenon(project, options.tenon, options.words, log)
    if ours.is_built and not ours.failed:
        return [], f"built, {len(ours.passed)} tests passed"
    if "--target" in options.words:
        return ["build"], "not built"
    theirs = with_own_tools(project, top, options.work / "own" / log.stem, log)
    if not theirs.is_built:
        return (
            [],
            "its own tools do not build it either" if not ours.is_built else "built, unlike by its own tools",
        )
    if not ours.is_built:
        return ([], "it fails under its own tools too") if theirs.failed else (["build"], "not built")
    worse = sorted(ours.failed - theirs.failed)
    return worse, f"built, {len(ours.passed)} tests passed, {len(ours.failed) - len(worse)} fail either way"


def report(project, top, options):
    """Returns the number of faults."""
    start = time.monotonic()
    worse, line = judge(project, top, options)
    reasons = TABLE["reasons"].get(project.name, {})
    lines = [f"{project.name}: {line} ({time.monotonic() - start:.0f} s)"]
    lines += [f"  {each}: {reasons.get(each, 'FAILS ONLY UNDER TENON')}" for each in worse]
    print("\n".join(lines), flush=True)
    return sum(each not in reasons for each in worse)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="of projects.toml, or `meson/START` for cases"
    )
    parser.add_argument("--tenon", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--target", help="only build, for this triple")
    options = parser.parse_args()
    options.words = ["--target", options.target] if options.target else []
    (options.work / "logs").mkdir(parents=True, exist_ok=True)

    chosen = []
    for asked in options.names or TABLE["projects"]:
        name = asked.partition("/")[0]
        if not options.target or options.target in TABLE["projects"][name].get("targets", [options.target]):
            chosen += [each for each in projects_of(name, options) if each[0].name.startswith(asked)]
    # A configure step keeps only one processor busy.
    with ThreadPoolExecutor(2) as pool:
        faults = sum(pool.map(lambda each: report(*each, options), chosen))
    if faults:
        sys.exit(f"error: {faults} faults; the logs are in {options.work / 'logs'}")


if __name__ == "__main__":
    main()
