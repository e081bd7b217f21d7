// A [toolchain.NAME] with its trees fetched, and where its programs are.
#pragma once

#include <optional>
#include <string>

#include "actions/toolchain/host_files.h"
#include "actions/toolchain/link_line.h"
#include "base/diagnostic.h"

namespace actions {

// A path in one of its trees is spelt as commands name it, and so starts with out/.
struct DeclaredToolchain {
  struct Key {
    std::string value;  // empty if the table lacks the key
    base::Span span;
  };

  Key name;
  Key target;
  Key cc;
  Key cxx;
  Key ar;
  Key sysroot;
  Words flags;
  engine::ViewSpec trees;
};

// The type of what lies at a path of this machine or of those trees, after any links.
base::FileType type_at(const std::string& path, const DeclaredToolchain& declared, engine::Engine& engine);

// Throws ENV0002 if it names a sysroot that is no folder.
void require_sysroot(const DeclaredToolchain& declared, engine::Engine& engine);

// The names that `tool` may have beside the C compiler `cc`, the likeliest first. `tool` is "c++", "gcov",
// one of binutils, or one of LLVM's tools.
Words names_beside(std::string_view cc, const std::string& tool);

// The shared libraries of this machine that the programs of a fetched tree load, outside the key.
engine::ViewSpec libraries_loaded_by(const engine::ProducedTree& tree, engine::Engine& engine);

}  // namespace actions
