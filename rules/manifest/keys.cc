#include "rules/manifest/keys.h"

namespace rules {
namespace {

using Form = NativeKey::Form;

constexpr NativeKey keys[] = {
    {"sources", &Native::sources, Form::Path},
    {"exclude", &Native::exclude, Form::Path},
    {"include", &Native::include, Form::Path},
    {"privateInclude", &Native::private_include, Form::Path},
    {"headers", &Native::headers, Form::Path},
    {"defines", &Native::defines, Form::Define},
    {"publicDefines", &Native::public_defines, Form::Define},
    {"cStd", &Native::c_standard, Form::Word},
    {"cxxStd", &Native::cxx_standard, Form::Word},
    {"flags", &Native::flags, Form::Word},
    {"pch", &Native::pch, Form::Path},
    {"dFlags", &Native::d_flags, Form::Word},
    {"betterC", &Native::better_c},
    {"pascalFlags", &Native::pascal_flags, Form::Word},
    {"files", &Native::files},
    {"bindings", &Native::bindings},
    {"libs", &Native::libs, Form::Library},
    {"archives", &Native::archives, Form::Path},
    {"dylibs", &Native::dylibs, Form::Path},
    {"frameworks", &Native::frameworks, Form::Library},
    {"pkgConfig", &Native::pkg_config, Form::Word},
    {"linkFlags", &Native::link_flags, Form::Word},
    {"exports", &Native::exports, Form::Symbol},
    {"soVersion", &Native::so_version, Form::Version},
    {"versionScript", &Native::version_script, Form::Path},
    {"args", &Native::args, Form::Any, true},
    {"data", &Native::data, Form::Path, true},
    {"env", &Native::env, Form::Any, true},
    {"timeout", &Native::timeout, Form::Any, true},
    {"sandbox", &Native::sandbox, Form::Any, true},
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
  add(to.defines, more.defines);
}

template <class Table>
Table add_up(const Layered<Table>& layers, const actions::Target& target, bool shared) {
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

Native for_target(const Layered<Native>& layers, const actions::Target& target, bool shared) {
  return add_up(layers, target, shared);
}

Generation for_target(const Layered<Generation>& layers, const actions::Target& target) {
  return add_up(layers, target, false);
}

}  // namespace rules
