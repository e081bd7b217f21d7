#include "project/manifest/foreign.h"

#include "base/path.h"
#include "project/manifest/fields.h"
#include "project/manifest/native_table.h"

namespace project {
namespace {

ForeignOption read_option(const Value& value) {
  ForeignOption option{value.key()};
  if (option.name.value.empty() || option.name.value.find_first_of("= \t\n") != std::string::npos)
    value.refuse("cannot be the name of an option", "write the name alone, without `-D` or `=`");
  if (value.is_list()) {
    const std::vector<std::string> items = values_of(value.texts());
    option.for_cmake = base::join_words(items, ";");
    option.for_meson = base::join_words(items, ",");
    return option;
  }
  const actions::Value scalar = value.scalar();
  if (const auto* flag = std::get_if<bool>(&scalar))
    return {option.name, *flag ? "ON" : "OFF", *flag ? "true" : "false"};
  if (const auto* integer = std::get_if<int64_t>(&scalar)) option.for_cmake = std::to_string(*integer);
  if (const auto* real = std::get_if<actions::Real>(&scalar)) option.for_cmake = real->text;
  if (const auto* text = std::get_if<std::string>(&scalar)) option.for_cmake = *text;
  option.for_meson = option.for_cmake;
  return option;
}

void read_shared_keys(Table& table, ForeignKeys& keys) {
  const auto [options, system, targets] = find_fields(table, fields::foreign_keys);
  if (options != nullptr) {
    const Table all = options->table();
    for (const Value& option : all.values()) keys.options.push_back(read_option(option));
  }
  if (system != nullptr) keys.system = read_texts(*system, NativeKey::Form::Word);
  if (targets != nullptr) keys.targets = read_texts(*targets, NativeKey::Form::Word);
  for (const Value* key : {options, system, targets}) {
    if (key != nullptr) keys.first = key->key();
  }
}

}  // namespace

Foreign read_foreign(const Value& value, BuildSystem system) {
  Table table = value.table();
  Foreign foreign{system, {"", value.key().span}};
  const auto [source] = find_fields(table, fields::foreign);
  if (source != nullptr) foreign.source = source->text();
  read_shared_keys(table, foreign.keys);
  table.finish();
  return foreign;
}

ForeignKeys read_foreign_keys(Table& table) {
  ForeignKeys keys;
  const auto [from, uses] = find_fields(table, fields::foreign_dependency);
  if (from != nullptr) {
    keys.first = from->key();
    keys.from = build_system_named(from->text().value);
    if (!keys.from) from->refuse("names no build system", R"(write "cmake" or "meson")");
  }
  if (uses != nullptr) {
    keys.first = uses->key();
    keys.uses = read_texts(*uses, NativeKey::Form::Word);
  }
  read_shared_keys(table, keys);
  return keys;
}

}  // namespace project
