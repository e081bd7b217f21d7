"""A mock's folder, through which its test steers and watches it.

data/ac, data/cas   entries, laid out as nginx does
fault               how to misbehave from now on: a word, and perhaps an argument
login               the `authorization` header that it demands
log                 a line for each request
"""

import threading
import time

from wire import Message, digest, sha256


class State:
    def __init__(self, folder):
        self.folder = folder
        self.lock = threading.Lock()
        self.seen = set()
        self.busy_until = {}
        for kind in ("ac", "cas"):
            (folder / "data" / kind).mkdir(parents=True, exist_ok=True)
        self.journal = (folder / "log").open("a", buffering=1)

    def setting(self, name):
        file = self.folder / name
        return file.read_text() if file.exists() else ""

    def fault(self):
        return self.setting("fault").partition(" ")[::2]

    def log(self, *words):
        with self.lock:
            self.journal.write(" ".join(map(str, words)) + "\n")

    def is_first(self, request):
        with self.lock:
            is_new = request not in self.seen
            self.seen.add(request)
            return is_new

    def busy_seconds(self):
        """What is left of the two seconds that began with the first request under the present fault."""
        return self.busy_until.setdefault(self.fault(), time.monotonic() + 2) - time.monotonic()

    def admits(self, authorization):
        return self.setting("login") in ("", authorization)

    def read(self, kind, name):
        file = self.folder / "data" / kind / name
        return file.read_bytes() if file.is_file() else None

    def write(self, kind, name, data):
        with self.lock:
            (self.folder / "partial").write_bytes(data)
            (self.folder / "partial").replace(self.folder / "data" / kind / name)

    def add_blob(self, data):
        self.write("cas", sha256(data), data)
        return digest(data)

    def blob(self, named):
        """The content that a Digest names."""
        data = self.read("cas", named.get(1).decode())
        if data is None or len(data) != named.get(2, 0):
            raise LookupError(f"no blob {named.get(1).decode()}")
        return data

    def store(self, kind, name, data):
        """Takes only what a validating server would; otherwise raises ValueError or LookupError."""
        if kind == "cas" and sha256(data) != name:
            raise ValueError("the blob does not match its name")
        if kind == "ac":
            action = Message(self.read("cas", name) or b"")
            self.blob(action.child(2))
            if not Message(self.blob(action.child(1))).all(1):
                raise ValueError("the command has no arguments")
            result = Message(data)
            for file in result.children(2):
                if {b"", b".", b".."} & set(file.get(1).split(b"/")):
                    raise ValueError("an output's path is not plain")
                self.blob(file.child(2))
            for stream in result.children(6) + result.children(8):
                self.blob(stream)
        self.write(kind, name, data)
