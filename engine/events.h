// What the engine says as it works. Events come in order, on the thread that drives the build.
#pragma once

#include <cstdint>
#include <functional>

#include "engine/action.h"
#include "engine/result.h"

namespace engine {

struct Event {
  enum class Kind : uint8_t {
    Needed,  // a goal needs it
    Missed,  // no result was found, so it will run
    Started,
    // One of the next six ends the action. If the store loses its output, Needed and an end come again.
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
    // It has printed `text`; see Policy::streams_log.
    Printed,
    // In place of Failed, once the build is interrupted. The result has what it had printed.
    Interrupted,
  };

  Kind kind;
  ActionId id{};
  std::shared_ptr<const Result> result;
  std::string text;
  std::chrono::steady_clock::time_point time;  // when it happened, which is before it is delivered
};

// Whether the action's result was there without a run.
inline bool was_found(Event::Kind kind) {
  return kind == Event::Kind::UpToDate || kind == Event::Kind::Cached || kind == Event::Kind::RemoteCached;
}

// The word that users read for a kind of event that ends an action.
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
