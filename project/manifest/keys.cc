#include "project/manifest/keys.h"

namespace project {
namespace {

using Form = NativeKey::Form;
using Scope = NativeKey::Scope;

constexpr NativeKey keys[] = {
    {"sources", &Native::sources, "Patterns of files to compile", Form::Path},
    {"exclude", &Native::exclude, "Patterns to take out of sources", Form::Path},
    {"uses", &Native::uses, "The libraries and dependencies that it uses", Form::Word, Scope::Manifest},
    {"include", &Native::include, "Include folders, for dependents too", Form::Path},
    {"privateInclude", &Native::private_include, "Include folders that dependents do not get", Form::Path},
    {"headers", &Native::headers, "Patterns of the headers to publish", Form::Path},
    {"defines", &Native::defines, "NAME or NAME=value", Form::Define},
    {"publicDefines", &Native::public_defines, "Definitions, for dependents too", Form::Define},
    {"cStd", &Native::c_standard, "What follows -std= for C", Form::Word},
    {"cxxStd", &Native::cxx_standard, "What follows -std= for C++", Form::Word},
    {"flags", &Native::flags, "Compiler arguments, one to a string", Form::Word},
    {"cFlags", &Native::c_flags, "More compiler arguments for C", Form::Word},
    {"cxxFlags", &Native::cxx_flags, "More compiler arguments for C++", Form::Word},
    {"pch", &Native::pch, "A header to precompile, and to include first in each unit", Form::Path},
    {"dFlags", &Native::d_flags, "Arguments for the D compiler", Form::Word},
    {"betterC", &Native::better_c, "D without its runtime"},
    {"pascalFlags", &Native::pascal_flags, "Arguments for the Pascal compiler", Form::Word},
    {"nasmFlags", &Native::nasm_flags, "Arguments for NASM", Form::Word},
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
    {"shared", &Native::shared, "Build it as a shared library", Form::Any, Scope::Library},
    {"link", &Native::link, "Whether all its objects are linked, or the needed ones", Form::LinkMode,
     Scope::Library},
    {"requiredFeatures", &Native::required_features, "It exists only with these features", Form::Word,
     Scope::Program},
    {"command", &Native::command, "What to run, in place of a program made from sources", Form::Any,
     Scope::Run},
    {"args", &Native::args, "The program's arguments", Form::Any, Scope::Run},
    {"data", &Native::data, "Patterns of files for its working folder", Form::Path, Scope::Run},
    {"env", &Native::env, "Its variables", Form::Any, Scope::Run},
    {"timeout", &Native::timeout, "The seconds that it may take", Form::Any, Scope::Run},
    {"sandbox", &Native::sandbox, "False runs it unconfined and uncached", Form::Any, Scope::Run},
    {"tags", &Native::tags, "Words for --tag and --skip-tag to choose it by", Form::Word, Scope::Run},
    {"retries", &Native::retries, "How often it runs again if it fails", Form::Any, Scope::Run},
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
  to.lists_all_uses |= more.lists_all_uses;
}

void add(Generation& to, const Generation& more) {
  add(to.from, more.from);
  add(to.vars, more.vars);
  add(to.style, more.style);
  add(to.defines, more.defines);
  add(to.checks, more.checks);
  base::append(to.command, more.command);
  base::append(to.outputs, more.outputs);
}

template <class Table>
void add_layers(Table& sum, const Layered<Table>& layers, const LayerNames& names) {
  for (const std::string& name : names) {
    if (const auto layer = layers.find(name); layer != layers.end()) add(sum, layer->second);
  }
}

}  // namespace

std::span<const NativeKey> native_keys() { return keys; }

void add_keys(Native& to, const Native& more) { add(to, more); }

std::string feature_layer(std::string_view feature) {
  return std::string(feature_layers).append(".").append(feature);
}

LayerNames layers_for(const actions::Platform& platform, const std::vector<std::string>& features) {
  LayerNames names{""};
  base::append(names, platform.layers());
  for (const std::string& feature : features) names.push_back(feature_layer(feature));
  return names;
}

Native add_up(const Manifest& manifest, const Layered<Native>& table, LayerNames names, bool shared) {
  if (shared) names.emplace_back(shared_layer);
  Native sum;
  for (const Layered<Native>& defaults : manifest.defaults) add_layers(sum, defaults, names);
  sum.lists_all_uses = false;  // the defaults only add
  add_layers(sum, table, names);
  return sum;
}

Generation add_up(const Layered<Generation>& table, const LayerNames& names) {
  Generation sum;
  add_layers(sum, table, names);
  return sum;
}

}  // namespace project
