// Tenon's cache entries as the protocol's own messages, so that a server that validates them takes them.
//
// A key is wrapped in an Action whose Command names it. An entry is an ActionResult: its files are the
// outputs, and its note is standard output, both inline and as a blob, since a server may drop the former.
#pragma once

#include <optional>

#include "remote/program/server.h"

namespace remote {

std::optional<RemoteEntry> get_entry(Server& server, const base::Digest& key);
void put_entry(Server& server, const base::Digest& key, const RemoteEntry& entry);

}  // namespace remote
