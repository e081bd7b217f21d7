#include "rules/link/other_cxx_library.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/link/binary.h"
#include "actions/link/faults.h"

namespace rules {
namespace {

bool names_llvm_library(std::string_view symbol) { return base::contains(symbol, "St3__1"); }

// libstdc++ also marks a function that only returns one of its strings.
bool names_gnu_library(std::string_view symbol) {
  return !names_llvm_library(symbol) &&
         (base::contains(symbol, "cxx11") || base::contains(actions::demangled(symbol), "std::"));
}

// "geo::area" of geo::area[abi:cxx11](int).
std::string function_name(std::string_view symbol) {
  const std::string name = base::replace_all(actions::demangled(symbol), "[abi:cxx11]", "");
  return name.substr(0, name.find('('));
}

// Whether one function has these two symbols, each with one of the C++ libraries.
bool are_twins(std::string_view wanted, std::string_view defined) {
  const bool differ =
      names_llvm_library(wanted) ? names_gnu_library(defined)
      : names_llvm_library(defined)
          ? names_gnu_library(wanted)
          : actions::demangled(wanted) == base::replace_all(actions::demangled(defined), "[abi:cxx11]", "");
  return differ && wanted != defined && function_name(wanted) == function_name(defined);
}

}  // namespace

OtherCxxLibrary::OtherCxxLibrary(const LinkParts& parts, const Context& context) {
  const auto read_own = [&](const RootedPath& file, const std::optional<base::Span>& declared) {
    read(context.engine().path_of(PackageFiles::content(file)), {file.label(), declared});
  };
  for (const LinkPart& part : parts) {
    for (const RootedPath& archive : part->prebuilt.archives)
      read_own(archive, part->target.keys.archives.front().span);
    for (const SharedLibrary& dylib : part->prebuilt.dylibs) read_own(dylib.linked, dylib.declared);
    if (part->sources.sees_host) read_system_libraries(*part);
  }
}

void OtherCxxLibrary::read_system_libraries(const LinkInfo& part) {
  actions::Words folders = part.sources.system.folders;
  for (const RootedPath& folder : part.prebuilt.folders) folders.push_back(folder.disk());
  Texts words;
  for (const Text& name : part.target.keys.libs) words.push_back({"-l" + name.value, name.span});
  for (const std::string& word : part.sources.system.link_flags)
    words.push_back({word, part.target.keys.pkg_config.front().span});
  for (const Text& word : words) {
    if (!word.value.starts_with("-l") && !word.value.starts_with('/')) continue;
    const actions::Words paths = word.value.starts_with('/')
                                     ? actions::Words{word.value}
                                     : actions::library_candidates(word.value.substr(2), folders);
    const auto found = std::ranges::find_if(paths, [](const std::string& path) {
      return base::type_of(base::real_path(path).value_or("")) == base::FileType::File;
    });
    if (found != paths.end()) read(*found, {*found, word.span});
  }
}

void OtherCxxLibrary::read(const std::string& path, Library library) {
  const base::MappedFile bytes(path);
  for (const actions::Binary& binary : actions::read_binaries(bytes.bytes())) {
    for (const std::string_view symbol : binary.defined) {
      if (symbol.starts_with("_Z")) library.defined.emplace_back(symbol);
    }
    for (const std::string_view symbol : binary.undefined) {
      if (symbol.starts_with("_Z")) library.undefined.emplace_back(symbol);
    }
  }
  libraries_.push_back(std::move(library));
}

std::optional<base::Diagnostic> OtherCxxLibrary::explain(const std::string& symbol) const {
  const std::string name = actions::demangled(symbol);
  const std::string identifier = actions::identifier_of(symbol);
  const bool is_standard = name.starts_with("std::") || base::contains(name, " std::");
  for (const Library& library : libraries_) {
    const bool needs_it = is_standard && std::ranges::count(library.undefined, symbol) > 0;
    const auto twin = std::ranges::find_if(library.defined, [&](const std::string& other) {
      return base::contains(other, identifier) && are_twins(symbol, other);
    });
    if (!needs_it && twin == library.defined.end()) continue;
    const bool llvm = names_llvm_library(needs_it ? symbol : *twin);
    return base::Diagnostic{
        "LNK0004",
        fmt::format("'{}' was built against the C++ library {}, which this link does not have", library.label,
                    llvm ? "libc++" : "libstdc++"),
        fmt::format("build with `--toolchain {}`{}, or build the library from source", llvm ? "zig" : "host",
                    needs_it ? " and name \"stdc++\" in `libs`" : ""),
        library.declared,
        {needs_it ? "it needs " + name
                  : fmt::format("it defines '{}' with the types of that library", function_name(symbol))}};
  }
  return std::nullopt;
}

}  // namespace rules
