// The manifest as a JSON Schema, for editors. It knows every key and its type; the parser checks more.
#pragma once

#include <string>

namespace project {

std::string manifest_schema();

}  // namespace project
