// The kinds of action. Layers above ask a kind's row what it means, and never compare its name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace actions {

// What its outputs are to the audit, to `why` and to `verify`.
enum class Product : uint8_t {
  Other,
  Download,
  PatchedTree,
  Generated,
  Runtime,        // a part of the toolchain
  Answer,         // what it prints is its result
  CompilerState,  // which may differ between runs that mean the same
  Object,
  Archive,
  Binary,
};

// What becomes of an action's printed output when the action succeeds.
enum class Log : uint8_t { Warnings, Hidden, TestOutput, BenchOutput };

struct Kind {
  std::string_view name;          // in the journal, in JSON and in messages
  std::string_view verb;          // starts its progress line; without a verb there is no line
  std::string_view failure_verb;  // after "cannot"
  Product product = Product::Other;
  Log log = Log::Warnings;
  std::string_view remark;  // at the end of its progress line
};

inline constexpr Kind kinds[] = {
    {"resolve", "Resolving", "resolve", Product::Download, Log::Hidden},
    {"fetch", "Fetching", "fetch", Product::Download, Log::Hidden},
    {"verify", "", "verify"},
    {"unpack", "Unpacking", "unpack"},
    {"patch", "Patching", "patch", Product::PatchedTree},
    {"probe", "", "probe", Product::Answer, Log::Hidden},
    {"runtime", "Making", "make", Product::Runtime, Log::Warnings, ", once for all projects"},
    {"import", "", "import", Product::Runtime},
    {"pkg-config", "", "pkg-config"},
    {"generate", "Generating", "generate", Product::Generated},
    {"run", "Generating", "make", Product::Generated},
    {"configure", "Configuring", "configure", Product::CompilerState, Log::Hidden},
    {"install", "", "install", Product::Generated, Log::Hidden},
    {"list", "", "list the tests of", Product::Other, Log::Hidden},
    {"bind", "Binding", "bind"},
    {"precompile", "Precompiling", "precompile", Product::CompilerState},
    {"index", "", "index", Product::Other, Log::Hidden},
    {"preamble", "", "precompile", Product::CompilerState, Log::Hidden},
    {"scan", "", "find the imports of", Product::Other, Log::Hidden},
    {"outline", "", "outline", Product::Other, Log::Hidden},
    {"interface", "", "compile the interface of", Product::CompilerState, Log::Hidden},
    {"compile", "", "compile", Product::Object},
    {"archive", "Archiving", "archive", Product::Archive},
    {"link", "Linking", "link", Product::Binary},
    {"check", "", "check", Product::Other, Log::Hidden},
    {"tidy", "Checking", "pass the checks of"},
    {"test", "", "test", Product::Other, Log::TestOutput},
    {"bench", "Running", "bench", Product::Other, Log::BenchOutput},
    {"coverage", "", "measure"},
};

// For `engine::Action::kind`. A name without a row does not compile.
consteval std::string_view kind(std::string_view name) {
  if (std::ranges::count(kinds, name, &Kind::name) != 1) throw std::invalid_argument("no such kind");
  return name;
}

// A journal or an audit from another release may name a kind that has no row, and gets a plain one.
inline const Kind& kind_named(std::string_view name) {
  static constexpr Kind plain;
  const Kind* found = std::ranges::find(kinds, name, &Kind::name);
  return found == std::end(kinds) ? plain : *found;
}

inline Product product_of(std::string_view kind_name) { return kind_named(kind_name).product; }

}  // namespace actions
