#include "project/manifest/keys.h"

namespace project {
namespace {

using Form = NativeKey::Form;

constexpr NativeKey keys[] = {
    {"sources", &Native::sources, "Patterns of files to compile", Form::Path},
    {"exclude", &Native::exclude, "Patterns to take out of sources", Form::Path},
    {"include", &Native::include, "Include folders, for dependents too", Form::Path},
    {"privateInclude", &Native::private_include, "Include folders that dependents do not get", Form::Path},
    {"headers", &Native::headers, "Patterns of the headers to publish", Form::Path},
    {"defines", &Native::defines, "NAME or NAME=value", Form::Define},
    {"publicDefines", &Native::public_defines, "Definitions, for dependents too", Form::Define},
    {"cStd", &Native::c_standard, "What follows -std= for C", Form::Word},
    {"cxxStd", &Native::cxx_standard, "What follows -std= for C++", Form::Word},
    {"flags", &Native::flags, "Compiler arguments, one to a string", Form::Word},
    {"pch", &Native::pch, "A header to precompile, and to include first in each unit", Form::Path},
    {"dFlags", &Native::d_flags, "Arguments for the D compiler", Form::Word},
    {"betterC", &Native::better_c, "D without its runtime"},
    {"pascalFlags", &Native::pascal_flags, "Arguments for the Pascal compiler", Form::Word},
    {"files", &Native::files, "Flags and definitions for some of the sources"},
    {"bindings", &Native::bindings, "Modules of other languages, made from C headers"},
    {"libs", &Native::libs, "Libraries to link, by name", Form::Library},
    {"archives", &Native::archives, "Prebuilt static libraries", Form::Path},
    {"dylibs", &Native::dylibs, "Prebuilt shared libraries", Form::Path},
    {"frameworks", &Native::frameworks, "Frameworks to link, in a macos layer", Form::Library},
    {"pkgConfig", &Native::pkg_config, "System libraries, as pkg-config names them", Form::Word},
    {"linkFlags", &Native::link_flags, "Arguments for the link", Form::Word},
    {"exports", &Native::exports, "The symbols that a shared library exports", Form::Symbol},
    {"soVersion", &Native::so_version, "A shared library's version", Form::Version},
    {"versionScript", &Native::version_script, "A version script for the linker", Form::Path},
    {"command", &Native::command, "What to run, in place of a program made from sources", Form::Any, true},
    {"args", &Native::args, "The program's arguments", Form::Any, true},
    {"data", &Native::data, "Patterns of files for its working folder", Form::Path, true},
    {"env", &Native::env, "Its variables", Form::Any, true},
    {"timeout", &Native::timeout, "The seconds that it may take", Form::Any, true},
    {"sandbox", &Native::sandbox, "False runs it unconfined and uncached", Form::Any, true},
    {"tags", &Native::tags, "Words for --tag and --skip-tag to choose it by", Form::Word, true},
    {"retries", &Native::retries, "How often it runs again if it fails", Form::Any, true},
};

template <class Item>
void add(std::vector<Item>& to, const std::vector<Item>& more) {
  base::append(to, more);
}

template <class Value>
void add(std::map<std::string, Value>& to, const std::map<std::string, Value>& more) {
  for (const auto& [name, value] : more) to.insert_or_assign(name, value);
}

template <class Value>
void add(std::optional<Value>& to, const std::optional<Value>& more) {
  if (more) to = more;
}

void add(std::optional<actions::Values>& to, const std::optional<actions::Values>& more) {
  if (more) add(to ? *to : to.emplace(), *more);
}

void add(Native& to, const Native& more) {
  for (const NativeKey& key : keys)
    std::visit([&](auto member) { add(to.*member, more.*member); }, key.member);
}

void add(Generation& to, const Generation& more) {
  add(to.from, more.from);
  add(to.vars, more.vars);
  add(to.style, more.style);
  add(to.defines, more.defines);
}

template <class Table>
Table add_up(const Layered<Table>& layers, const actions::Platform& target, bool shared) {
  Table sum;
  std::vector<std::string> names = target.layers();
  names.insert(names.begin(), "");
  if (shared) names.emplace_back(shared_layer);
  for (const std::string& name : names) {
    if (const auto layer = layers.find(name); layer != layers.end()) add(sum, layer->second);
  }
  return sum;
}

}  // namespace

std::span<const NativeKey> native_keys() { return keys; }

void add_keys(Native& to, const Native& more) { add(to, more); }

Native for_target(const Layered<Native>& layers, const actions::Platform& target, bool shared) {
  return add_up(layers, target, shared);
}

Generation for_target(const Layered<Generation>& layers, const actions::Platform& target) {
  return add_up(layers, target, false);
}

}  // namespace project
