"""Usage: check_provenance.py PROTO_FOLDER FILE

Reads the statement with protobuf's strict JSON parser, which refuses an unknown field or a wrong type,
as Grafeas's message for an in-toto statement with SLSA provenance v1. Then checks what SLSA requires.
"""

import re
import subprocess
import sys
from pathlib import Path

from google.protobuf import descriptor_pb2, json_format, message_factory

folder, file = sys.argv[1:]
protoc = ["protoc", f"-I{folder}", "--include_imports", "-o/dev/stdout", "grafeas/v1/intoto_statement.proto"]
files = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(protoc)).file
message = message_factory.GetMessages(files)["grafeas.v1.InTotoSlsaProvenanceV1"]
statement = json_format.Parse(Path(file).read_text(encoding="utf-8"), message())

definition = statement.predicate.build_definition
assert statement.type == "https://in-toto.io/Statement/v1"
assert statement.predicate_type == "https://slsa.dev/provenance/v1"
assert statement.subject and definition.external_parameters.fields
uris = [resource.uri for resource in definition.resolved_dependencies if resource.uri]
for uri in [definition.build_type, statement.predicate.run_details.builder.id, *uris]:
    assert re.fullmatch(r"[a-z+]+:([\w.~!$&'()*+,;=:@/?\[\]-]|%[0-9A-F]{2})+", uri, re.ASCII), (
        f"no URI: {uri}"
    )
for resource in [*statement.subject, *definition.resolved_dependencies]:
    assert resource.digest, f"no digest: {resource.name}"
    for kind, value in resource.digest.items():
        assert re.fullmatch("[0-9a-f]{40}" if kind == "gitCommit" else "[0-9a-f]{64}", value), value
