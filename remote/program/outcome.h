// Reads what an executor says that a command made. Every path is one of the declared outputs or lies in a
// declared folder, none comes twice, and no link leads out of them; anything else is a Fault.
#pragma once

#include "remote/program/server.h"

namespace reapi {
class ActionResult;
}

namespace remote {

// Brings the log and the listings of folders from the server, but no file.
RemoteOutcome read_outcome(Server& server, const RemoteCommand& command, const reapi::ActionResult& result);

}  // namespace remote
