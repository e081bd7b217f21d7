"""Usage: check_from_outside.py AUDIT.json, from the project's root, on what `tenon audit --all --json` wrote.

Makes the output again by running the audit's commands under strace, with no Tenon, and holds the audit
against what that and the binary utilities show. Prints what it has checked, or the first fault.
"""

import collections
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

audit = json.loads(Path(sys.argv[1]).read_text())
files, steps, objects = audit["files"], audit["steps"], audit["objects"]
scratch = Path(tempfile.mkdtemp(dir="."))
counts = collections.Counter()


def require(holds, what):
    if not holds:
        sys.exit(f"wrong: {what}")


def output_of(*words, **options):
    return subprocess.run(words, check=True, text=True, capture_output=True, **options).stdout


def check_digests(named):
    for line, (path, digest) in zip(
        output_of("sha256sum", "--", *(path for path, _ in named)).splitlines(), named, strict=True
    ):
        require(line.startswith(digest), f"the digest of {path}")
        counts["digests"] += 1


def replay(index, target):
    step = steps[index]
    for read in step["reads"]:
        maker = files[read]["maker"]
        if maker is not None and steps[maker]["kind"] in ("compile", "archive"):
            replay(maker, files[read]["path"])
    made = next(word for word in step["command"] if word.startswith("out/new/"))
    trace = [
        "strace",
        "--seccomp-bpf",
        "-ff",
        "-y",
        "-z",
        "-e",
        "openat,open,execve",
        "-o",
        scratch / "trace",
    ]
    environment = dict(pair.split("=", 1) for pair in step["environment"])
    output_of(shutil.which(trace[0]), *trace[1:], *step["command"], env=environment)
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    Path(made).replace(target)

    opened = set()
    for log in scratch.glob("trace.*"):
        text = log.read_text()
        opened |= set(re.findall(r"O_RDONLY.* = \d+<(.*)>", text) + re.findall(r'execve\("([^"]*)"', text))
        log.unlink()
    opened = {os.path.realpath(path) for path in opened if Path(path).is_file()}
    listed = {os.path.realpath(files[read]["path"]): files[read] for read in step["reads"]}
    for path in opened - set(listed):
        # The libc that the bundled programs run on is in no key. The sandbox has no loader's cache, and does
        # not let clang find out which system this is.
        is_libc = step["command"][0].startswith("out/toolchain/") and re.match(r"/usr/lib/.*\.so\b", path)
        is_hidden = path in ("/etc/ld.so.cache", "/etc/debian_version", "/usr/lib/os-release")
        is_own = path.startswith((os.path.realpath("out/new"), "/proc/", "/sys/"))
        require(is_libc or is_own or is_hidden, f"{step['label']} read {path} too")
    for path, file in listed.items():
        require(path in opened or file["tool"], f"{step['label']} did not read {path}")
    counts["steps"] += 1


def defined_in(path):
    """Maps each member, or "" for a file that is no archive, to its symbols and their kinds."""
    found = collections.defaultdict(set)
    for line in output_of("nm", "--defined-only", "--portability", "--print-file-name", path).splitlines():
        match = re.match(r".*?(?:\[(.*)\])?: (\S+) (\S)", line)
        found[match[1] or ""].add((match[2], match[3]))
    return found


def check_members():
    in_binary = {name for name, kind in defined_in(audit["path"])[""] if kind in "TtWw"}
    taken = set()
    left = set()
    for path in {each["path"] for each in objects}:
        symbols = defined_in(path)
        listed = [each for each in objects if each["path"] == path]
        for each in listed:
            code = {name for name, kind in symbols[each["member"]] if kind in "TtWw"}
            if not each["taken"]:
                require(each["bytes"] == 0, f"{each['member']} was left, and has bytes")
                left |= {name for name, kind in symbols[each["member"]] if kind == "T"}
                continue
            taken |= code
            has_code = any(audit["sections"][share["section"]]["name"] == ".text" for share in each["shares"])
            require(not has_code or code & in_binary, f"no symbol of {path}({each['member']}) is there")
        if listed[0]["member"]:
            names = output_of("ar", "t", path).split()
            require(sorted(names) == sorted(each["member"] for each in listed), f"the members of {path}")
            folder = tempfile.mkdtemp(dir=scratch)
            output_of("ar", "x", Path(path).absolute(), cwd=folder)
            single = [each for each in listed if names.count(each["member"]) == 1]
            check_digests([(f"{folder}/{each['member']}", each["sha256"]) for each in single])
            counts["members"] += len(listed)
        else:
            check_digests([(path, listed[0]["sha256"])])
    # The linker marks the ends of sections with symbols of its own.
    unexplained = {name for name in in_binary - taken if not re.fullmatch(r"_*etext|_start|data_start", name)}
    require(not unexplained, f"no object that was taken defines {sorted(unexplained)}")
    require(not (left - taken) & in_binary, "a member that was left has symbols in the binary")


def sections_in(path):
    rows = re.findall(
        r"^ *\[ *\d+\] (\S+) +\S+ +[0-9a-f]{16} \w+ (\w+)", output_of("readelf", "-SW", path), re.M
    )
    return [(name, int(size, 16)) for name, size in rows]


def check_sizes():
    listed = [(section["name"], section["size"]) for section in audit["sections"]]
    require(listed == sections_in(audit["path"]), "the sections")
    totals = [section["linker"] + section["padding"] for section in audit["sections"]]
    drops_code = "--gc-sections" in " ".join(steps[0]["command"])
    for each in objects:
        require(
            each["bytes"] == sum(share["bytes"] for share in each["shares"]), f"the sum of {each['path']}"
        )
        for share in each["shares"]:
            totals[share["section"]] += share["bytes"]
        if each["source"] is not None:
            made = next(file["path"] for file in files if file["maker"] == each["maker"])
            code = sum(size for name, size in sections_in(made) if name.startswith(".text"))
            given = sum(share["bytes"] for share in each["shares"] if listed[share["section"]][0] == ".text")
            require(given <= code if drops_code else given == code, f"the code of {made}")
    require(totals == [size for _, size in listed], "the shares do not add up to the sections")
    counts["sections"] += len(listed)


check_digests([(audit["path"], audit["sha256"])])
replay(0, scratch / "again")
check_digests([(scratch / "again", audit["sha256"])])
# What Tenon itself writes or runs for a generator lies nowhere outside the sandbox.
lasting = [
    file for file in files if file["sha256"] and not file["path"].startswith(("out/in/", "out/libexec/"))
]
check_digests([(file["path"], file["sha256"]) for file in lasting])
require(all(file["sha256"] or file["tool"] for file in files), "a source has no digest")
check_members()
check_sizes()
print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
