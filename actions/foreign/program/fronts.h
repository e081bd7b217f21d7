// The fronts: each reads what it stands for from `front_settings_folder`, and becomes that tool.
#pragma once

#include "actions/foreign/driver.h"

namespace actions {

Front read_front(const std::string& name);

[[noreturn]] void become_tool(const std::string& name, Words arguments);

}  // namespace actions
