"""Usage: mock FOLDER http|grpc|narrow-grpc [CERTIFICATES]

Serves on loopback, and writes its port to FOLDER/port.
"""

import sys
from pathlib import Path

from state import State

folder = Path(sys.argv[1])
if sys.argv[2] == "http":
    import http_cache

    port, serve = http_cache.start(State(folder))
else:
    import grpc_cache

    streams = 2 if sys.argv[2] == "narrow-grpc" else 1000
    port, serve = grpc_cache.start(State(folder), Path(sys.argv[3]) if sys.argv[3:] else None, streams)
(folder / "port.partial").write_text(str(port))
(folder / "port.partial").replace(folder / "port")
serve()
