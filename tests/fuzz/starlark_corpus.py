#!/usr/bin/env python3
"""Usage: starlark_corpus.py FOLDER

Fills the folder with first inputs for the fuzzer: each top-level statement of the test scripts."""

import re
import sys
from pathlib import Path

corpus = Path(sys.argv[1])
corpus.mkdir(parents=True, exist_ok=True)
for script in (Path(__file__).parent.parent / "starlark" / "scripts").iterdir():
    text = script.read_text()
    # A function stays with the statement after it, which usually calls it.
    for number, part in enumerate(re.findall(r"(?m)^(?:def .*\n(?: .*\n|\n)*)?[^\s#].*\n", text)):
        (corpus / f"{script.stem}-{number}").write_text(
            re.sub(r"(?m)^( +)\S.*# error.*|  # error.*", r"\1", part)
        )
(corpus / "load").write_text('load("lib", "items", f = "call")\nf(print, {items: 1}, sep = "")\n')
