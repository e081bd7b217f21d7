"""A gRPC cache that validates uploads, with the executor of grpc_executor.py. Its faults:

stall          answers nothing but its capabilities
trickle        streams blobs a byte now and then
status CODE    fails every call so, quoting the caller's login
put CODE       fails each item of a batch so, in a call that succeeds
flaky          is UNAVAILABLE to the first try at each request
busy HINT      is RESOURCE_EXHAUSTED for two seconds; its RetryInfo is in "seconds", "none" or HINT itself
no-batches     has only byte streams
cache-only     says that it neither takes results nor executes
no-inline      drops a result's inline output
early          ends a streamed upload at once, as if it had the blob
"""

import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc import StatusCode
from grpc_executor import Executor, busy_status
from wire import Message, encode

BATCH_LIMIT = 100_000
METADATA = "build.bazel.remote.execution.v2.requestmetadata-bin"


class Cache(grpc.GenericRpcHandler):
    def __init__(self, state):
        self.state = state
        executor = Executor(state)
        reapi = "/build.bazel.remote.execution.v2."
        self.methods = {
            reapi + "Capabilities/GetCapabilities": self.capabilities,
            reapi + "ActionCache/GetActionResult": self.get_result,
            reapi + "ActionCache/UpdateActionResult": self.put_result,
            reapi + "ContentAddressableStorage/FindMissingBlobs": self.find_missing,
            reapi + "ContentAddressableStorage/BatchUpdateBlobs": self.write_batch,
            reapi + "ContentAddressableStorage/BatchReadBlobs": self.read_batch,
            reapi + "Execution/Execute": executor.execute,
            reapi + "Execution/WaitExecution": executor.wait,
            "/google.bytestream.ByteStream/Read": self.read,
            "/google.bytestream.ByteStream/Write": self.write,
        }

    def service(self, details):
        method, name = self.methods[details.method], details.method.rpartition("/")[2]

        def handle(requests, context):
            request = next(requests)
            self.misbehave(name, request, context)
            context.more = requests
            try:
                yield from method(Message(request), context)
            except (ValueError, LookupError) as error:
                self.state.log("invalid:", error)
                context.abort(StatusCode.INVALID_ARGUMENT, str(error))

        return grpc.stream_stream_rpc_method_handler(handle)

    def misbehave(self, name, request, context):
        fault, argument = self.state.fault()
        headers = dict(context.invocation_metadata())
        self.state.log(name, *(f"{key}={value}" for key, value in headers.items() if key != METADATA))
        if METADATA not in headers:
            context.abort(StatusCode.INVALID_ARGUMENT, "no RequestMetadata")
        if not self.state.admits(headers.get("authorization")):
            context.abort(StatusCode.UNAUTHENTICATED, "who?")
        if fault == "stall" and name != "GetCapabilities":
            time.sleep(3600)
        if fault == "status":
            context.abort(StatusCode[argument], f"not for\n{headers.get('authorization')}")
        if fault == "flaky" and name != "Write" and self.state.is_first((name, request)):
            context.abort(StatusCode.UNAVAILABLE, "try again")
        if fault == "busy" and (left := self.state.busy_seconds()) > 0:
            self.state.log("refused")
            if argument != "none":
                status = busy_status(left if argument == "seconds" else float(argument))
                context.set_trailing_metadata([("grpc-status-details-bin", status)])
            context.abort(StatusCode.RESOURCE_EXHAUSTED, "busy")
        if fault == "no-batches" and name.startswith("Batch"):
            context.abort(StatusCode.UNIMPLEMENTED, "no batches")

    def has_fault(self, name):
        return self.state.fault()[0] == name

    def capabilities(self, _request, _context):
        able = int(not self.has_fault("cache-only"))
        cache = encode((1, b"\1"), (2, encode((1, able))), (4, BATCH_LIMIT))
        yield encode((1, cache), (2, encode((1, 1), (2, able))))

    def get_result(self, request, context):
        result = self.state.read("ac", request.hash(2))
        if result is None:
            context.abort(StatusCode.NOT_FOUND, "no result")
        if self.has_fault("no-inline"):
            result = encode(*(field for field in Message(result).fields if field[0] != 5))
        yield result

    def put_result(self, request, _context):
        self.state.store("ac", request.hash(2), request.get(3))
        yield request.get(3)

    def find_missing(self, request, _context):
        absent = [d for d in request.children(2) if self.state.read("cas", d.get(1).decode()) is None]
        yield encode(*((2, named.data) for named in absent if not self.has_fault("queue")))

    def write_batch(self, request, _context):
        items = request.children(2)
        if sum(len(item.get(2)) for item in items) > BATCH_LIMIT:
            raise ValueError("the batch is too large")
        code = StatusCode[self.state.fault()[1]].value[0] if self.has_fault("put") else 0
        for item in items if code == 0 else []:
            self.state.log("took", item.hash(1))
            self.state.store("cas", item.hash(1), item.get(2))
        yield encode(*((1, encode((1, item.get(1)), (2, encode((1, code))))) for item in items))

    def read_batch(self, request, _context):
        if sum(named.get(2, 0) for named in request.children(2)) > BATCH_LIMIT:
            raise ValueError("the batch is too large")
        items = []
        for named in reversed(request.children(2)):
            data = self.state.read("cas", named.get(1).decode())
            items.append((1, encode((1, named.data), (3, encode((1, 5))) if data is None else (2, data))))
        yield encode(*items)

    def read(self, request, context):
        self.state.log("read", request.get(1).decode())
        data = self.state.read("cas", request.get(1).decode().split("/")[-2])
        if data is None:
            context.abort(StatusCode.NOT_FOUND, "no blob")
        step, pause = (1, 0.05) if self.has_fault("trickle") else (65536, 0)
        for at in range(0, len(data), step):
            time.sleep(pause)
            yield encode((10, data[at : at + step]))

    def write(self, request, context):
        name, size = request.get(1).decode().split("/")[-2:]
        if self.has_fault("early"):
            yield encode((1, int(size)))
            return
        data = bytearray(request.get(10))
        while not request.get(3, 0):
            request = Message(next(context.more, b"\xff"))
            if request.get(2, 0) != len(data):
                raise ValueError("a chunk has the wrong offset")
            data += request.get(10)
        self.state.log("took", name)
        self.state.store("cas", name, data)
        yield encode((1, len(data)))


def start(state, certificates, streams):
    """Returns the port, and what to call to serve it. With `certificates`, clients need one too."""
    server = grpc.server(
        ThreadPoolExecutor(200), [Cache(state)], options=[("grpc.max_concurrent_streams", streams)]
    )
    if certificates:
        key, own, authority = (
            (certificates / n).read_bytes() for n in ("server.key", "server.pem", "ca.pem")
        )
        credentials = grpc.ssl_server_credentials([(key, own)], authority, require_client_auth=True)
        port = server.add_secure_port("127.0.0.1:0", credentials)
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    return port, server.wait_for_termination
