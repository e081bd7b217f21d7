// Reads a C header with the zig toolchain's libclang, and writes it as a module of another language.
#pragma once

#include <string>
#include <vector>

#include "actions/bind/program/languages.h"
#include "actions/toolchain/toolchain.h"

namespace actions {

struct BindRequest {
  std::string header;
  std::string module;
  std::string language;
  std::string library;
  Words flags;  // of a compile
  std::vector<std::pair<std::string, std::string>>
      shown;  // folders as commands name them, and as the module should
};

// Its outputs are the module and the list of its symbols. `mounts` hold the toolchain's.
engine::Action bind_action(const BindRequest& request, engine::ViewSpec mounts);

struct BoundSymbol {
  std::string name;
  base::Span declared;
};

std::vector<BoundSymbol> read_bound_symbols(std::string_view list);

// C that uses every one of them, so that a link says which are missing.
std::string source_using(const std::vector<BoundSymbol>& symbols);

}  // namespace actions
