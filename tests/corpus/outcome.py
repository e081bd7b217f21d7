"""Builds and tests one project, with Tenon or with its own tools."""

import hashlib
import json
import os
import shutil
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path

# As under Tenon, a test has only a loopback of its own.
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@dataclass
class Project:
    name: str
    folder: Path
    system: str = "cmake"
    options: list[str] = field(default_factory=list)
    of_machine: list[str] = field(default_factory=list)
    source: str = ""


@dataclass
class Outcome:
    is_built: bool
    passed: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)


def run(words, folder, log):
    with log.open("a") as output:
        output.write(f"$ {' '.join(map(str, words))}\n")
        output.flush()
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        return subprocess.run(words, cwd=folder, check=False, **streams).returncode == 0


def read_junit(report):
    outcome = Outcome(is_built=True)
    for case in ET.parse(report).iter("testcase") if report.exists() else ():
        if case.find("failure") is not None or case.find("error") is not None:
            outcome.failed.add(case.get("name"))
        elif case.find("skipped") is None:
            outcome.passed.add(case.get("name"))
    return outcome


def digest_of_sources(folder):
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        if not {"out", "compile_commands.json"} & set(inner.parts) and path.is_file():
            digest.update(os.fsencode(inner) + path.read_bytes())
    return digest.digest()


def with_tenon(project, tenon, words, log):
    """`words` are more options for Tenon. In a cross build, the project is only built."""
    words = [*words, "--from", project.system, "--keep-going", *(f"-D{each}" for each in project.options)]
    words += [f"--system={name}" for name in project.of_machine]
    before = digest_of_sources(project.folder)
    outcome = Outcome(run([tenon, "build", *words], project.folder, log))
    if outcome.is_built and "--target" not in words:
        report = log.with_suffix(".xml")
        report.unlink(missing_ok=True)
        has_passed = run([tenon, "test", "--junit", report, *words], project.folder, log)
        if "error[TST0002]" not in log.read_text(errors="replace"):
            outcome = read_junit(report)
            outcome.is_built = has_passed or bool(outcome.failed)
    if digest_of_sources(project.folder) != before:
        raise SystemExit(f"error: Tenon changed the sources of {project.name}")
    return outcome


def with_own_tools(project, top, scratch, log):
    """Works in a copy of `top`, which holds the project's folder."""
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(top, scratch / "source", symlinks=True, ignore=shutil.ignore_patterns("out"))
    source, build = scratch / "source" / project.folder.relative_to(top) / project.source, scratch / "build"
    configure = ["meson", "setup", build, source]
    if project.system == "cmake":
        configure = ["cmake", "-GNinja", "-DCMAKE_BUILD_TYPE=Debug", "-S", source, "-B", build]
    configure += [f"-D{each}" for each in project.options]
    if not run([*OFFLINE, *configure], scratch, log) or not run([*OFFLINE, "ninja"], build, log):
        return Outcome(is_built=False)
    if project.system == "cmake":
        run([*OFFLINE, "ctest", f"-j{os.cpu_count()}", "--output-junit", "report.xml"], build, log)
        return read_junit(build / "report.xml")
    run([*OFFLINE, "meson", "test"], build, log)
    results = build / "meson-logs/testlog.json"
    outcome = Outcome(is_built=True)
    for test in map(json.loads, results.read_text().splitlines() if results.exists() else ()):
        if test["result"] != "SKIP":
            has_passed = test["result"] in ("OK", "EXPECTEDFAIL")
            (outcome.passed if has_passed else outcome.failed).add(test["name"].rpartition(" / ")[2])
    return outcome
