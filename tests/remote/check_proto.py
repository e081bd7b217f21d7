"""Usage: check_proto.py OURS.proto. Compares each of our fields with the field of the same name in the
published definitions, as Debian ships them: its number, whether it repeats, and its type on the wire."""

import re
import sys
from pathlib import Path

THIRD_PARTY = Path("/usr/src/bazel-bootstrap/third_party")
PUBLISHED = [
    THIRD_PARTY / "remoteapis/build/bazel/remote/execution/v2/remote_execution.proto",
    THIRD_PARTY / "googleapis/google/bytestream/bytestream.proto",
    THIRD_PARTY / "googleapis/google/longrunning/operations.proto",
    THIRD_PARTY / "googleapis/google/rpc/error_details.proto",
    THIRD_PARTY / "googleapis/google/rpc/status.proto",
    Path("/usr/include/google/protobuf/any.proto"),
    Path("/usr/include/google/protobuf/duration.proto"),
]
# Version 2.2 added this field, and Debian's copy is older.
NEWER = {"Action.platform": (10, False, "Platform")}

TOKEN = re.compile(r"(?:message\s+(\w+)\s*)?\{|(\})|(repeated\s+)?([\w.]+)\s+(\w+)\s*=\s*(\d+)")


def fields_of(file):
    """Maps "Message.field" to (number, repeats, type)."""
    fields, scopes = {}, []
    for token in TOKEN.finditer(re.sub(r'"[^"\n]*"|//.*', "", file.read_text())):
        message, end, repeated, kind, name, number = token.groups()
        if end:
            scopes.pop()
        elif name:
            kind = {"string": "bytes", "Value": "int32"}.get(kind := kind.rpartition(".")[2], kind)
            fields[".".join([*filter(None, scopes), name])] = (int(number), bool(repeated), kind)
        else:
            scopes.append(message)
    return fields


def main():
    published = dict(NEWER)
    for file in PUBLISHED:
        published |= fields_of(file)
    for name in ("Tree.root", "Tree.children"):  # We keep these messages encoded.
        published[name] = (*published[name][:2], "bytes")
    ours = fields_of(Path(sys.argv[1]))
    wrong = [name for name, field in ours.items() if published.get(name) != field]
    for name in wrong:
        print(f"{name} is {ours[name]}, but is published as {published.get(name)}")
    print(f"{len(ours)} fields, {len(wrong)} wrong")
    return 1 if wrong or not ours else 0


sys.exit(main())
