"""Servers on loopback for the tests of fetching, each at a port that the kernel picks.

    server.py STATE http ROOT [CERTIFICATE KEY]   files, and repositories through `git http-backend`
    server.py STATE ssh COMMAND...                runs COMMAND, an `sshd -i`, for each connection

It writes to STATE/ports its port and one that refuses connections, and to STATE/log each request.
If STATE/reset exists, it removes that file and resets the connection that has just come.
Over HTTP, a path may begin with any of these, which change the answer for the rest of it:

    private/     needs the "user:password" in STATE/login
    hidden/      needs that login too, and answers 404 without it
    strict/      needs no login, but answers 401 to any
    echo/        answers 403 with a text that repeats the login in STATE/login
    old/         speaks version 0 of git's protocol
    azure/       does so too, and refuses a client that lacks multi_ack, as Azure DevOps does
    cookie/      needs the cookie "pass=1"
    digest/      as a proxy, needs the login in STATE/login by Digest authentication
    cut-N/       closes halfway through the first N files or packs
    unsized/     sends no Content-Length
    busy-N/      answers the first N requests with 503
    held/        stops halfway through a file or pack for as long as STATE/hold exists
    paired/      answers only once two such requests are open
    moved/       redirects to the rest
    away/        redirects to the rest at the URL in STATE/away
    loop/        redirects to itself
    huge/        announces a terabyte
    encoded/     calls the file a gzip encoding of HTML
"""

import base64
import collections
import hashlib
import http.server
import os
import re
import socket
import socketserver
import ssl
import struct
import subprocess
import sys
import threading
import time
import urllib.parse
from pathlib import Path

STATE = Path(sys.argv[1])
MODES = {
    "private",
    "hidden",
    "strict",
    "echo",
    "old",
    "azure",
    "cookie",
    "digest",
    "cut",
    "unsized",
    "busy",
    "held",
    "paired",
    "moved",
    "away",
    "loop",
    "huge",
    "encoded",
}
seen = collections.Counter()
pair = threading.Barrier(2)


def log(line):
    with (STATE / "log").open("a") as file:
        print(line, file=file)


class Web(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        self.do_GET()

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        log(f"{self.command} {self.path}{' with a login' if login.strip(':') else ''}")
        # A request to a proxy names a whole URL, which is served from here all the same.
        url = urllib.parse.urlsplit(self.path)
        names = urllib.parse.unquote(url.path).split("/")[1:]
        self.modes = {}
        while names[0].partition("-")[0] in MODES:
            mode, _, count = names.pop(0).partition("-")
            self.modes[mode] = int(count or 0)
            rest = "/".join(names) + (f"?{url.query}" if url.query else "")
            if mode == "private" and login != (STATE / "login").read_text():
                return self.answer(401, {"WWW-Authenticate": 'Basic realm="tests"'})
            if mode == "hidden" and login != (STATE / "login").read_text():
                return self.answer(404, {})
            if mode == "strict" and login:
                return self.answer(401, {"WWW-Authenticate": 'Basic realm="tests"'})
            if mode == "echo":
                text = f"cannot admit {(STATE / 'login').read_text()}\n"
                return self.answer(403, {"Content-Type": "text/plain"}, text.encode())
            if mode in ("moved", "away", "loop"):
                origin = (STATE / "away").read_text() if mode == "away" else "/"
                return self.answer(302, {"Location": self.path if mode == "loop" else origin + rest})
        if "cookie" in self.modes and self.headers.get("Cookie") != "pass=1":
            return self.answer(401, {"WWW-Authenticate": 'Basic realm="tests"'})
        if "digest" in self.modes and not self.has_proxy_login():
            return self.answer(407, {"Proxy-Authenticate": 'Digest realm="tests", nonce="1"'})
        if "azure" in self.modes and b"want " in self.body and b"multi_ack" not in self.body:
            return self.answer(400, {}, b"TF401041: Clients must support multi-ack.")
        if self.is_due("busy"):
            return self.answer(503, {})
        if "paired" in self.modes:
            pair.wait(20)
        path = "/".join(names)
        if path.endswith(("/info/refs", "/git-upload-pack")) and not (self.server.root / path).is_file():
            return self.answer(*self.git(path, url.query))
        return self.answer(*self.file(self.server.root / path))

    def has_proxy_login(self):
        def md5(text):
            return hashlib.md5(text.encode()).hexdigest()

        fields = dict(re.findall(r'(\w+)="([^"]*)"', self.headers.get("Proxy-Authorization", "")))
        secret = md5((STATE / "login").read_text().replace(":", ":tests:"))
        request = md5(f"{self.command}:{fields.get('uri')}")
        return fields.get("response") == md5(f"{secret}:1:{request}")

    def is_due(self, mode):
        seen[mode, self.path] += 1
        return seen[mode, self.path] <= self.modes.get(mode, 0)

    def file(self, path):
        if not path.is_file():
            return 404, {"Content-Type": "text/html"}, b"<html>Not found</html>"
        is_page = path.suffix == ".html" or path.name == "refs"
        headers = {"Content-Type": "text/html" if is_page else "application/octet-stream"}
        if "encoded" in self.modes:
            headers = {"Content-Type": "text/html", "Content-Encoding": "gzip"}
        return 200, headers, path.read_bytes()

    def git(self, path, query):
        is_old = "old" in self.modes or "azure" in self.modes
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROTOCOL": "" if is_old else self.headers.get("Git-Protocol", ""),
            "PATH_INFO": f"/{path}",
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"],
            input=self.body,
            env=os.environ | variables,
            capture_output=True,
            check=False,
        ).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200").split()[0]), headers, content

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        if "unsized" not in self.modes:
            headers["Content-Length"] = str(1 << 40 if "huge" in self.modes else len(content))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        half = len(content) // 2
        self.wfile.write(content[:half])
        is_payload = status == 200 and ("x-git" not in headers["Content-Type"] or b"want " in self.body)
        if is_payload and "held" in self.modes:
            log("holding")
            while (STATE / "hold").exists():
                time.sleep(0.02)
        is_cut = is_payload and self.is_due("cut")
        if not is_cut:
            self.wfile.write(content[half:])
        self.close_connection = is_cut or "unsized" in self.modes


class Ssh(socketserver.BaseRequestHandler):
    def handle(self):
        log("ssh")
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        subprocess.run(sys.argv[3:], stdin=self.request, stdout=self.request, check=False)


class Server(socketserver.ThreadingTCPServer):
    def get_request(self):
        if not (STATE / "reset").exists():
            return super().get_request()
        (STATE / "reset").unlink()
        # This `accept` starts no TLS handshake.
        with socket.socket.accept(self.socket)[0] as connection:
            connection.recv(1)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        raise ConnectionResetError


def main():
    server = Server(("127.0.0.1", 0), Web if sys.argv[2] == "http" else Ssh)
    if sys.argv[2] == "http":
        server.root = Path(sys.argv[3])
        if len(sys.argv) > 4:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(sys.argv[4], sys.argv[5])
            server.socket = context.wrap_socket(server.socket, server_side=True)
    # Bound and never listening, so that no other program can take the port.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        (STATE / "log").touch()
        (STATE / "ports.new").write_text(f"{server.server_address[1]} {deaf.getsockname()[1]}")
        (STATE / "ports.new").rename(STATE / "ports")
        server.serve_forever()


if __name__ == "__main__":
    main()
