"""Lets gdb find the sources of a program that Tenon built, wherever gdb was started.

Debug data names files from the project's root, and calls Tenon's folder `out`. A binary lies in that folder,
whose mark holds the way to the project.
"""

from __future__ import annotations

import os
from pathlib import Path

import gdb

MARK = ".tenon-out"
GCC_ROOT = "/proc/self/cwd"  # what gcc calls the root, where clang writes "."


def folders_of(binary: Path) -> tuple[Path, Path] | None:
    """The project's root and Tenon's folder, if the binary lies in one."""
    for out in binary.resolve().parents:
        try:
            way = os.fsdecode((out / MARK).read_bytes()).removesuffix("\n")
        except OSError:
            continue
        return (out / way).resolve(), out
    return None


def quoted(folder: Path) -> str:
    return '"' + str(folder).replace("\\", "\\\\").replace('"', '\\"') + '"'


def substitute(name: str, folder: Path) -> None:
    gdb.execute(f"set substitute-path {name} {quoted(folder)}")


def find_sources(objfile: gdb.Objfile) -> None:
    # A library of another project must not take the place of the program's own.
    if objfile.filename is None or objfile.filename != objfile.progspace.filename:
        return
    folders = folders_of(Path(objfile.filename))
    if folders is None:
        return
    root, out = folders
    if "\n" in f"{root}{out}":
        return
    gdb.execute(f"directory {quoted(root)}", to_string=True)
    if out != root / "out":
        substitute("out", out)
        substitute("./out", out)
        substitute(f"{GCC_ROOT}/out", out)
    substitute(GCC_ROOT, root)


def register() -> None:
    gdb.events.new_objfile.connect(lambda event: find_sources(event.new_objfile))
    for objfile in gdb.objfiles():
        find_sources(objfile)
