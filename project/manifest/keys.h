// The keys of the native tables and the kinds of program, as tables: a new one is a row.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "project/manifest/model.h"

namespace project {

struct NativeKey {
  // What each string must look like.
  enum class Form : uint8_t { Any, Word, Path, Define, Library, Symbol, Version };

  std::string_view name;
  std::variant<Texts Native::*, std::optional<Text> Native::*, std::vector<FileRule> Native::*,
               std::map<std::string, std::string> Native::*, std::optional<double> Native::*,
               std::optional<bool> Native::*, std::vector<Dylib> Native::*, std::vector<Export> Native::*,
               std::vector<Binding> Native::*>
      member;
  std::string_view help;
  Form form = Form::Any;
  bool only_when_run = false;  // in [test.X] and [bench.X]
};

std::span<const NativeKey> native_keys();

// Adds the keys of `more` as a further layer would: lists add up, and other values are replaced.
void add_keys(Native& to, const Native& more);

inline constexpr std::string_view shared_layer = "shared";

// The table with its layers for this platform. Lists add up; otherwise the last layer wins.
Native for_target(const Layered<Native>& layers, const actions::Platform& target, bool shared = false);
Generation for_target(const Layered<Generation>& layers, const actions::Platform& target);

struct ProgramTraits {
  ProgramKind kind;
  std::string_view table;
  std::string_view artifact;
  std::string_view folder;  // below out/PROFILE/TRIPLE
};

inline constexpr ProgramTraits program_kinds[] = {
    {ProgramKind::Bin, "bin", "binary", ""},           {ProgramKind::Test, "test", "test", "tests"},
    {ProgramKind::Bench, "bench", "bench", "benches"}, {ProgramKind::Plugin, "plugin", "plugin", ""},
    {ProgramKind::Tool, "tool", "tool", ""},  // which only a script declares
};

// These lie beside the binaries.
inline constexpr std::string_view output_subfolders[] = {"benches", "bindings", "gen",
                                                         "include", "obj",      "tests"};

inline const ProgramTraits& traits_of(ProgramKind kind) { return program_kinds[static_cast<size_t>(kind)]; }

}  // namespace project
