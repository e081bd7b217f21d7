// How a build uses other machines.
#pragma once

#include "cache/remote/remote.h"

namespace engine {

struct Sharing {
  cache::RemoteSettings remote;
  bool uploads = false;
  bool replaces = false;  // takes nothing from any cache, and uploads over what is there
  unsigned jobs = 16;     // on the executor
};

}  // namespace engine
