// A language of sources. Each is a folder of rules/ and a row of the table in language.cc, and no other rule
// names it. Its functions are called from dynamic nodes, and may throw engine::NotReady.
#pragma once

#include <span>

#include "rules/context.h"

namespace rules {

// A runtime that must be started before any code of its language runs.
struct Runtime {
  std::string_view name;           // of the object that starts it
  std::string_view program_start;  // that object's C source, in a program
  std::string_view program_flag;   // what the link of a program needs for it
  std::string_view library_start;  // the same source in a shared library
  std::string_view initialiser;    // the function for a language that links by itself to call
  // Adds its libraries.
  void (*add_to)(actions::LinkLine& line, const Context& context);
};

// One link: what kind of binary it makes, and where that lands.
struct LinkRequest {
  actions::LinkLine line;
  std::string folder;
  std::string maker;                  // see project/outputs/stale_outputs.h
  std::vector<engine::Input> inputs;  // that the line names already
  std::string label;                  // for progress lines, if the file's name would not tell
};

class Language {
 public:
  Language() = default;
  Language(const Language&) = delete;
  Language& operator=(const Language&) = delete;
  virtual ~Language() = default;

  virtual std::vector<std::string_view> endings() const = 0;

  // Adds the compiles of a target's sources in this language. It gives an object for each, in their order, or
  // none if the language compiles as it links.
  virtual Compiled compile(const SourceInfo& info, std::span<const RootedPath> sources,
                           const Context& context) const = 0;

  // The rest is for the languages that need it.

  // The `editor_entries` that `compile` would give, with no action added.
  virtual std::string editor_entries(const SourceInfo& /*info*/, std::span<const RootedPath> /*sources*/,
                                     const Context& /*context*/) const {
    return {};
  }

  // Whether its sources find each other by name, from the folders where their patterns start.
  virtual bool imports_by_name() const { return false; }

  // Whether a table with these keys needs libraries of this machine.
  virtual bool needs_host(const Native& /*keys*/) const { return false; }
  virtual const Runtime* runtime() const { return nullptr; }

  // Whether a bound module gets its functions from the objects that it is linked with, and names no library.
  virtual bool links_module(const Binding& /*binding*/, const Context& /*context*/) const { return false; }
  // Adds the compiles of bound modules whose objects belong to this target.
  virtual Compiled compile_modules(const SourceInfo& /*info*/, const Context& /*context*/) const {
    return {};
  }

  // The last part has sources in this language. Nullopt if the C toolchain is to link them.
  virtual std::optional<Binary> link(const LinkParts& /*parts*/, const LinkRequest& /*request*/,
                                     const Context& /*context*/) const {
    return std::nullopt;
  }
  virtual bool links_by_itself() const { return false; }
};

std::span<const Language* const> languages();

// By the ending of a path or a pattern. Null if there is none.
const Language* language_of(std::string_view path);
bool is_source(std::string_view path);

// Whether the keys name a library that only this machine has.
bool asks_for_host(const Native& keys);

}  // namespace rules
