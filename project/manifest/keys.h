// The keys of the native tables and the kinds of program, as tables: a new one is a row.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "project/manifest/model.h"

namespace project {

struct NativeKey {
  // What each string must look like.
  enum class Form : uint8_t { Any, Word, Path, Define, Library, Symbol, Version, LinkMode };
  // Which tables have it. A script can give only the first kind.
  enum class Scope : uint8_t { All, Manifest, Library, Program, Run };

  std::string_view name;
  std::variant<Texts Native::*, std::optional<Text> Native::*, std::vector<FileRule> Native::*,
               std::map<std::string, std::string> Native::*, std::optional<double> Native::*,
               std::optional<bool> Native::*, std::optional<unsigned> Native::*, std::vector<Dylib> Native::*,
               std::vector<Export> Native::*, std::vector<Binding> Native::*>
      member;
  std::string_view help;
  Form form = Form::Any;
  Scope scope = Scope::All;

  // `table` is a library, a program or a run.
  bool belongs_in(Scope table) const {
    return scope == Scope::All || scope == Scope::Manifest || scope == table ||
           (scope == Scope::Program && table == Scope::Run);
  }
};

std::span<const NativeKey> native_keys();

// Adds the keys of `more` as a further layer would: lists add up, and other values are replaced.
void add_keys(Native& to, const Native& more);

inline constexpr std::string_view shared_layer = "shared";
inline constexpr std::string_view feature_layers = "feature";

// The names of the layers that hold, in the order that they add up.
using LayerNames = std::vector<std::string>;
LayerNames layers_for(const actions::Platform& platform, const std::vector<std::string>& features);
std::string feature_layer(std::string_view feature);

// A table with those layers, after the manifest's defaults. Lists add up; otherwise the last layer wins.
Native add_up(const Manifest& manifest, const Layered<Native>& table, LayerNames names, bool shared = false);
Generation add_up(const Layered<Generation>& table, const LayerNames& names);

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
