// Unpacks a tar or zip archive into a tree, without its single top folder if it has one.
#pragma once

#include <string>

#include "engine/action.h"

namespace actions {

// `publish` is where the project gets a link to the tree.
engine::Action unpack_action(engine::Input::Content archive, const std::string& publish);

}  // namespace actions
