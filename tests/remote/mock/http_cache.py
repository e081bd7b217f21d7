"""An HTTP cache that validates uploads. Its faults:

stall          never answers
trickle        answers with a byte now and then, for ever
slow SECONDS   answers late
status CODE    answers everything so
put CODE       answers uploads so
hold           keeps uploads waiting while this fault lasts
flaky          answers 503 to the first try at each request
redirect URL   sends everything there
endless        sends blobs that go on for ever
bucket         answers 403 for what it lacks, and to a wrong login, as S3 does
busy HINT      answers 429 for two seconds; its Retry-After is in "seconds", a "date", "none" or HINT itself
spoilt NAME    answers 500 to every request for that entry or blob
"""

import contextlib
import math
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self, status, body=b"", headers=()):
        self.server.state.log(self.command, self.path, status)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def pour(self, chunk, pause):
        self.send_response(200)
        self.end_headers()
        while True:
            self.wfile.write(chunk)
            time.sleep(pause)

    def serve(self):
        state = self.server.state
        fault, argument = state.fault()
        kind, name = self.path.partition("?")[0].split("/")[-2:]
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size)
        state.log("headers:", *(f"{key}={value}" for key, value in self.headers.items()))
        time.sleep({"stall": 3600, "slow": float(argument) if fault == "slow" else 0}.get(fault, 0))
        while self.command == "PUT" and state.fault()[0] == "hold":
            time.sleep(0.05)
        if len(body) < size:
            raise ConnectionError
        if not state.admits(self.headers.get("Authorization")):
            self.answer(403 if fault == "bucket" else 401)
        elif fault == "trickle":
            self.pour(b"x", 0.05)
        elif fault == "endless" and kind == "cas":
            self.pour(b"x" * 65536, 0)
        elif fault == "status" or (fault == "put" and self.command == "PUT"):
            self.answer(int(argument))
        elif fault == "flaky" and state.is_first((self.command, self.path)):
            self.answer(503)
        elif fault == "busy" and (left := state.busy_seconds()) > 0:
            hints = {"seconds": math.ceil(left), "date": formatdate(time.time() + left + 1, usegmt=True)}
            hint = hints.get(argument, argument)
            self.answer(429, headers=[] if hint == "none" else [("Retry-After", hint)])
        elif fault == "spoilt" and name == argument:
            self.answer(500)
        elif fault == "redirect":
            self.answer(307, headers=[("Location", argument + self.path)])
        elif self.command == "PUT":
            self.answer(self.store(kind, name, body))
        else:
            data = state.read(kind, name)
            absent = 403 if fault == "bucket" else 404
            self.answer(absent if data is None else 200, data or b"")

    def store(self, kind, name, body):
        try:
            self.server.state.store(kind, name, body)
        except (ValueError, LookupError):
            return 400
        return 200 if "Content-Length" in self.headers else 400

    do_GET = do_HEAD = do_PUT = serve  # noqa: N815


class Server(ThreadingHTTPServer):
    request_queue_size = 256


def start(state):
    """Returns the port, and what to call to serve it."""
    server = Server(("127.0.0.1", 0), Handler)
    server.state = state
    return server.server_address[1], server.serve_forever
