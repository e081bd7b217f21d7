"""An executor that checks an action as strictly as the protocol allows, but runs nothing: each output file
comes back holding "made". Its faults:

break         cuts the first call short, after naming the operation
forget        the same, and then does not know that name
cut SECONDS   cuts the first five calls short, each after so long
queue         asks for no input, and keeps the action waiting for a worker
late SECONDS  is silent for so long
no-worker     ends each execution with a RetryInfo, for two seconds
error         fails the execution, with a result that says exit code 0
stray PATH    returns that file too
name NAME     returns an output folder with a file of that name
link TARGET   returns an output folder with a link to there
"""

import time

from grpc import StatusCode
from wire import Message, encode

RESOURCE_EXHAUSTED, FAILED_PRECONDITION, INTERNAL = 8, 9, 13
QUEUED, EXECUTING = 2, 3


def check_order(what, names):
    if names != sorted(set(names)):
        raise ValueError(f"{what} are not sorted and unique")


def at_stage(stage):
    return encode((1, "operation"), (2, encode((2, encode((1, stage))))))


def done(*response):
    return encode((1, "operation"), (3, 1), (5, encode((2, encode(*response)))))


def busy_status(seconds):
    info = encode((1, encode((1, int(seconds)), (2, int(seconds % 1 * 1e9)))))
    detail = encode((1, "type.googleapis.com/google.rpc.RetryInfo"), (2, info))
    return encode((1, RESOURCE_EXHAUSTED), (2, "busy"), (3, detail))


class Executor:
    def __init__(self, state):
        self.state = state
        self.finished = None

    def check_folder(self, named):
        folder = Message(self.state.blob(named))
        check_order("files", [file.get(1) for file in folder.children(1)])
        check_order("folders", [child.get(1) for child in folder.children(2)])
        for file in folder.children(1):
            self.state.blob(file.child(2))
        for child in folder.children(2):
            self.check_folder(child.child(2))

    def run(self, named):
        action = Message(self.state.blob(named))
        command = Message(self.state.blob(action.child(1)))
        self.check_folder(action.child(2))
        check_order("variables", [variable.get(1) for variable in command.children(2)])
        check_order("properties", [pair.get(1) for pair in command.child(5).children(1)])
        check_order("outputs", command.all(7))
        if command.all(7) != sorted(command.all(3) + command.all(4)) or action.get(10) != command.get(5):
            raise ValueError("the old fields and the new differ")
        self.state.log("platform", *(pair.get(2).decode() for pair in action.child(10).children(1)))

        fault, argument = self.state.fault()
        made = self.state.add_blob(b"made")
        files = command.all(3) + ([argument] if fault == "stray" else [])
        entries = {
            "name": [(1, encode((1, argument), (2, made)))],
            "link": [(3, encode((1, "l"), (2, argument)))],
        }
        tree = self.state.add_blob(encode((1, encode(*entries.get(fault, [])))))
        return encode(
            *((2, encode((1, path), (2, made))) for path in files),
            *((3, encode((1, path), (3, tree))) for path in command.all(4)),
        )

    def execute(self, request, context):
        fault, argument = self.state.fault()
        if fault == "queue":
            yield at_stage(QUEUED)
            time.sleep(3600)
        if fault == "no-worker" and (left := self.state.busy_seconds()) > 0:
            yield done((3, busy_status(left)))
            return
        try:
            result = self.run(request.child(6))
        except LookupError as error:
            yield done((3, encode((1, FAILED_PRECONDITION), (2, str(error)))))
            return
        self.finished = done((1, result), (3, encode((1, INTERNAL if fault == "error" else 0))))
        yield at_stage(EXECUTING)
        if fault == "late":
            time.sleep(float(argument))
        if fault in ("break", "forget") and self.state.is_first("Execute"):
            context.abort(StatusCode.UNAVAILABLE, "the stream broke")
        yield from self.finish(context)

    def finish(self, context):
        fault, argument = self.state.fault()
        if fault == "cut" and any(self.state.is_first(("cut", count)) for count in range(5)):
            time.sleep(float(argument))
            context.abort(StatusCode.UNAVAILABLE, "the stream was idle")
        yield self.finished

    def wait(self, request, context):
        if self.state.fault()[0] == "forget" or request.get(1) != b"operation":
            context.abort(StatusCode.NOT_FOUND, "no such operation")
        yield from self.finish(context)
