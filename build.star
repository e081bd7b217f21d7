"""What tenon.toml cannot say of Tenon's own build."""

_COMMON_HEADERS = [
    "algorithm", "array", "atomic", "chrono", "deque", "functional", "map", "memory", "mutex",
    "optional", "set", "span", "string", "thread", "unordered_map", "variant", "vector",
]

# The same as in audit/formats/CMakeLists.txt.
_EMBEDDED = {
    "page_markup": ["audit/formats/page/page.html"],
    "page_style": ["audit/formats/page/page.css"],
    "page_script": ["audit/formats/page/treemap.js", "audit/formats/page/page.js"],
    "license_ids": ["/usr/share/nodejs/spdx-license-ids/index.json", "/usr/share/nodejs/spdx-license-ids/deprecated.json"],
    "exception_ids": ["/usr/share/nodejs/spdx-exceptions/index.json"],
}

_EMBEDDING = """#include "audit/formats/embedded.h"
const std::string_view audit::embedded::{} = R"embedded({})embedded";
"""

def build(ctx):
    version = ctx.read("CMakeLists.txt").partition("project(tenon VERSION ")[2].partition(" ")[0]
    ctx.native(public_defines = ['TENON_VERSION="{}"'.format(version)])
    ctx.write("common.h", "".join(["#include <{}>\n".format(name) for name in _COMMON_HEADERS]))

    ctx.run(
        [ctx.host_tool("protoc"), "--cpp_out=" + ctx.gen_dir + "/reapi", "-Iremote/program", "reapi.proto"],
        outputs = ["reapi/reapi.pb.cc", "reapi/reapi.pb.h"],
    )
    for name, files in _EMBEDDED.items():
        ctx.write("embedded/{}.cc".format(name), _EMBEDDING.format(name, "".join([ctx.read(file) for file in files])))
    for rules in ctx.glob("project/script/standard/*.star"):
        ctx.beside_binary(rules)
