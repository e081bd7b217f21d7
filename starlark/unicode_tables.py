#!/usr/bin/env python3
"""Writes unicode_tables.inc, beside this file, from the Unicode data of the Python that runs it."""

import sys
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# ASCII needs no table.
CHARACTERS = [chr(code) for code in range(0x80, sys.maxunicode + 1)]


@dataclass
class Run:
    first: int
    last: int
    stride: int
    offset: int


def runs_of(offsets: dict[str, int]) -> list[Run]:
    runs: list[Run] = []
    for character, offset in offsets.items():
        code = ord(character)
        if runs and (run := runs[-1]).offset == offset:
            gap = code - run.last
            if gap == run.stride or (gap == 2 and run.first == run.last):
                run.last, run.stride = code, gap
                continue
        runs.append(Run(code, code, 1, offset))
    return runs


def members(*categories: str) -> dict[str, int]:
    return {c: 0 for c in CHARACTERS if unicodedata.category(c) in categories}


def case_offset(character: str, convert: Callable[[str], str]) -> int:
    converted = convert(character)
    return ord(converted) - ord(character) if len(converted) == 1 else 0


def main() -> None:
    tables = {
        "letters": members("Lu", "Ll", "Lt", "Lm", "Lo"),
        "digits": members("Nd"),
        "spaces": {"\x85": 0} | members("Zs", "Zl", "Zp"),
        "lower_letters": members("Ll"),
        "upper_letters": members("Lu"),
        "title_letters": members("Lt"),
        "to_lower": {c: offset for c in CHARACTERS if (offset := case_offset(c, str.lower))},
        "to_upper": {c: offset for c in CHARACTERS if (offset := case_offset(c, str.upper))},
        # Only where it differs from the upper case.
        "to_title": {
            c: offset
            for c in CHARACTERS
            if (offset := case_offset(c, str.title)) != case_offset(c, str.upper)
        },
    }
    lines = [f"// Written by unicode_tables.py from Unicode {unicodedata.unidata_version}. Do not edit."]
    for name, offsets in tables.items():
        rows = " ".join(f"{{{r.first:#x},{r.last:#x},{r.stride},{r.offset}}}," for r in runs_of(offsets))
        body = textwrap.wrap(rows, 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
        lines += ["", f"constexpr Run {name}[] = {{", *body, "};"]
    Path(__file__).with_suffix(".inc").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
