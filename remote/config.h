// Which remote servers a build uses, and whether it uploads to them. remote/trust.h chooses these values.
#pragma once

#include "remote/client.h"

namespace remote {

struct Config {
  RemoteSettings servers;
  bool uploads = false;
  bool replaces = false;  // takes nothing from any cache, and uploads over what is there
  unsigned jobs = 16;     // on the executor
};

}  // namespace remote
