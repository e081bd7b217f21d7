"""Usage: validate.py SCHEMA MANIFEST...

Prints "valid" or "invalid" for each manifest, one a line, and the reasons on standard error.
"""

import json
import sys
import tomllib

import jsonschema

with open(sys.argv[1]) as file:
    schema = json.load(file)
kind = jsonschema.validators.validator_for(schema, default=None)
kind.check_schema(schema)
for path in sys.argv[2:]:
    with open(path, "rb") as file:
        errors = list(kind(schema).iter_errors(tomllib.load(file)))
    print("invalid" if errors else "valid")
    for error in errors:
        print(path, error.json_path, error.message, file=sys.stderr)
