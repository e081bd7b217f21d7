"""Usage: validate.py SCHEMA MANIFEST...

Prints "valid" or "invalid" for each manifest, one a line, and the reasons on standard error.
"""

import json
import sys
import tomllib
from pathlib import Path

import jsonschema

schema = json.loads(Path(sys.argv[1]).read_text())
kind = jsonschema.validators.validator_for(schema, default=None)
kind.check_schema(schema)
for path in sys.argv[2:]:
    with Path(path).open("rb") as file:
        errors = list(kind(schema).iter_errors(tomllib.load(file)))
    print("invalid" if errors else "valid")
    for error in errors:
        print(path, error.json_path, error.message, file=sys.stderr)
