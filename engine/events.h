// What the engine says as it works. Events come one at a time, from any thread.
#pragma once

#include <cstdint>
#include <functional>

#include "engine/action.h"
#include "engine/result.h"

namespace engine {

struct Event {
  enum class Kind : uint8_t {
    Needed,  // it is part of this round
    Missed,  // no result was found, so it will run
    Started,
    // One of these ends it. It comes again, after Needed, if the store loses the action's output.
    UpToDate,
    Cached,
    Ran,
    RemoteCached,
    RemoteRan,
    Failed,
    // Once in a build, with no action: commands cannot be observed, for the reason in `text`.
    Unobserved,
    // With no action: a server is not being used, for the reason in `text`.
    RemoteTrouble,
    // It is not sent to the executor, for the reason in `text`.
    StaysHere,
    // When the cache is distrusted: it held other outputs under the key of this run.
    Contradicted,
  };

  Kind kind;
  ActionId id{};
  const Result* result = nullptr;
  std::string_view text;
};

// As users read it, of a kind that ends an action.
inline std::string_view outcome_of(Event::Kind kind) {
  switch (kind) {
    case Event::Kind::Ran:
      return "ran";
    case Event::Kind::Cached:
      return "cached";
    case Event::Kind::RemoteCached:
      return "remote-cached";
    case Event::Kind::RemoteRan:
      return "remote-ran";
    default:
      return "failed";
  }
}

using Listener = std::function<void(const Event&)>;

}  // namespace engine
