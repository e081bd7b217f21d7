"""Puts the audit's page and the SPDX lists into the program, as formats/CMakeLists.txt does."""

_EMBEDDED = {
    "page_markup": ["formats/page/page.html"],
    "page_style": ["formats/page/page.css"],
    "page_script": ["formats/page/treemap.js", "formats/page/page.js"],
    "license_ids": ["/usr/share/nodejs/spdx-license-ids/index.json", "/usr/share/nodejs/spdx-license-ids/deprecated.json"],
    "exception_ids": ["/usr/share/nodejs/spdx-exceptions/index.json"],
}

_EMBEDDING = """#include "audit/formats/embedded.h"
const std::string_view audit::embedded::{} = R"embedded({})embedded";
"""

def build(ctx):
    for name, files in _EMBEDDED.items():
        ctx.write(name + ".cc", _EMBEDDING.format(name, "".join([ctx.read(file) for file in files])))
