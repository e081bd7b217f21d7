// Takes an action's outputs out of its slot, after the last of its processes has ended.
#pragma once

#include <string>
#include <vector>

#include "cache/store.h"
#include "engine/action.h"
#include "engine/result.h"
#include "sandbox/slot.h"

namespace engine {

// BLD0007: an output is missing or of a wrong kind. That is the action's failure, and not the build's.
struct BadOutput : base::Error {
  using Error::Error;
};

// Moves them into the store, following no link. Throws BadOutput.
std::vector<OutputFile> collect_outputs(const Action& action, const sandbox::Slot& slot, cache::Store& store,
                                        std::string_view report);

// Nullopt unless the action has written its report, as a regular file. One that is too large to be of use is
// empty.
std::optional<std::string> read_report(const Action& action, const sandbox::Slot& slot);

// Whether one of the stored files holds one of these texts.
bool outputs_mention(const Action& action, const std::vector<OutputFile>& outputs, cache::Store& store,
                     const std::vector<std::string>& texts);

// Throws if the store's disk is full: a tool may then have failed, or written half a file, for that reason.
void require_room(const cache::Store& store, const sandbox::Outcome& outcome);

}  // namespace engine
