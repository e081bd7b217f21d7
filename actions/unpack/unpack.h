// Unpacks a tar or zip archive into a tree, without its single top folder if it has one.
#pragma once

#include "engine/action.h"

namespace actions {

engine::Action unpack_action(engine::Input::Content archive);

}  // namespace actions
