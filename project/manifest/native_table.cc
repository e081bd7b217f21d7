#include "project/manifest/native_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>

#include "actions/bind/program/languages.h"
#include "actions/generate/style.h"
#include "actions/toolchain/architecture.h"
#include "project/manifest/features.h"
#include "project/manifest/fields.h"

namespace project {
namespace {

using Form = NativeKey::Form;

bool is_identifier(std::string_view name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 0x80; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, fits);
}

// `shared` is a key if it is no table.
bool is_shared_key(const Value& value) { return value.key().value == shared_layer && !value.is_table(); }

template <class Keys, class Read>
Layered<Keys> read_layers(Table& table, const std::vector<std::string>& names,
                          const std::vector<Feature>* features, Read read_keys) {
  Layered<Keys> layers{{"", read_keys(table)}};
  const auto add = [&](const std::string& name, const Value& value) {
    Table layer = value.table();
    layers.emplace(name, read_keys(layer));
    layer.finish();
    if (const Value* nested = layer.find(shared_layer); nested != nullptr && nested->is_table())
      throw base::Error("PKG0003", "layers cannot be nested", "move it up a level", nested->key().span);
  };
  for (const std::string& name : names) {
    if (const Value* value = table.find(name); value != nullptr && !is_shared_key(*value)) add(name, *value);
  }
  // A declared toolchain may have any triple.
  for (const Value& value : table.values()) {
    const std::string& name = value.key().value;
    const std::optional<actions::Platform> platform =
        value.is_table() ? actions::parse_triple(name) : std::nullopt;
    if (platform && actions::architecture_named(platform->arch) != nullptr && !base::contains(name, ".2.") &&
        !layers.contains(name))
      add(name, *table.find(name));
  }
  if (const Value* value = table.find(feature_layers)) {
    const Table by_feature = value->table();
    for (const Value& layer : by_feature.values()) {
      if (features != nullptr) require_feature(*features, layer.key(), "the package");
      add(feature_layer(layer.key().value), layer);
    }
  }
  table.finish();
  return layers;
}

[[noreturn]] void refuse_misplaced(const NativeKey& key, const Value& value) {
  const auto [tables, example] =
      key.scope == NativeKey::Scope::Run ? std::pair("tests and benches", "a [test.NAME] or [bench.NAME]")
      : key.scope == NativeKey::Scope::Library ? std::pair("libraries", "[native] or a [lib.NAME]")
                                               : std::pair("programs", "a [bin.NAME] or [test.NAME]");
  throw base::Error("PKG0003", fmt::format("`{}` is only for {}", key.name, tables),
                    fmt::format("move it to {}, or remove it", example), value.key().span);
}

void read(const Value& value, Form form, Texts& into) { into = read_texts(value, form); }

void read(const Value& value, Form form, std::optional<Text>& into) {
  check_form(into.emplace(value.text()), form);
}

void read(const Value& value, Form /*form*/, std::optional<bool>& into) { into = value.flag(); }

void read(const Value& value, Form /*form*/, std::optional<double>& into) {
  into = value.number();
  if (*into <= 0 || *into > longest_timeout)
    value.refuse("must be more than 0 and at most a month", "it counts seconds");
}

void read(const Value& value, Form /*form*/, std::optional<unsigned>& into) {
  if (value.integer() < 0 || value.integer() > most_retries)
    value.refuse(fmt::format("must be from 0 to {}", most_retries), "it counts the runs after the first");
  into = value.integer();
}

void read(const Value& value, Form /*form*/, std::map<std::string, std::string>& into) {
  const Table table = value.table();
  for (const Value& variable : table.values()) {
    const std::string& name = variable.key().value;
    if (name.empty() || name.find_first_of({"=\0", 2}) != std::string::npos) {
      variable.refuse("is no name for a variable", "write env = { NAME = \"value\" }");
    }
    into[name] = variable.text().value;
  }
}

void read(const Value& value, Form /*form*/, std::vector<FileRule>& into) {
  for (const Value& item : value.list()) {
    if (!item.is_table())
      item.refuse("holds tables", "write files = [{ match = \"src/a.c\", flags = [\"-O3\"] }]");
    Table table = item.table();
    FileRule& rule = into.emplace_back();
    const auto [match, flags, defines] = find_fields(table, fields::file_rule);
    if (flags != nullptr) rule.flags = read_texts(*flags, Form::Word);
    if (defines != nullptr) rule.defines = read_texts(*defines, Form::Define);
    table.finish();
    if (match == nullptr)
      item.refuse("has an entry without `match`", "say which sources it is for, as in match = \"src/a.c\"");
    rule.match = match->is_text() ? Texts{match->text()} : match->texts();
    for (const Text& pattern : rule.match) check_form(pattern, Form::Path);
  }
}

// An entry that is a string, or a table with these two keys.
std::pair<Text, std::optional<Text>> read_pair(const Value& item, Form form, const Field (&keys)[2]) {
  std::pair<Text, std::optional<Text>> pair;
  if (item.is_table()) {
    Table table = item.table();
    const auto [one, other] = find_fields(table, keys);
    table.finish();
    if (one == nullptr || other == nullptr) {
      item.refuse(
          "has an entry that lacks a key",
          fmt::format(R"(write a string, or {{ {} = "...", {} = "..." }})", keys[0].name, keys[1].name));
    }
    pair = {one->text(), other->text()};
    check_form(*pair.second, form);
  } else {
    pair.first = item.text();
  }
  check_form(pair.first, form);
  return pair;
}

void read(const Value& value, Form form, std::vector<Dylib>& into) {
  for (const Value& item : value.list()) {
    auto [file, import_library] = read_pair(item, form, fields::dylib);
    into.push_back({std::move(file), std::move(import_library)});
  }
}

void read(const Value& value, Form form, std::vector<Export>& into) {
  for (const Value& item : value.list()) {
    const auto [symbol, name] = read_pair(item, form, fields::renamed_export);
    into.push_back({symbol, name.value_or(symbol).value});
  }
}

void read(const Value& value, Form /*form*/, std::vector<Binding>& into) {
  constexpr std::string_view example =
      R"(write bindings = [{ header = "geo.h", module = "geo", lang = "python" }])";
  for (const Value& item : value.list()) {
    if (!item.is_table()) item.refuse("holds tables", example);
    Table table = item.table();
    std::vector<std::optional<Text>> given;
    for (const Value* found : find_fields(table, fields::binding))
      given.push_back(found == nullptr ? std::nullopt : std::optional(found->text()));
    table.finish();
    if (!given[0] || !given[1])
      item.refuse(given[0] ? "has an entry without `module`" : "has an entry without `header`", example);
    into.push_back(make_binding(*given[0], *given[1], given[2], given[3]));
  }
}

actions::Values read_values(const Value& value) {
  actions::Values values;
  const Table table = value.table();
  for (const Value& item : table.values()) {
    if (!is_identifier(item.key().value)) item.refuse("is no C identifier", "use letters, digits and `_`");
    values[item.key().value] = item.scalar();
  }
  return values;
}

// CMake's names need not be C's.
actions::Values read_variables(const Value& value) {
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_/.+-", c) != nullptr;
  };
  actions::Values values;
  const Table table = value.table();
  for (const Value& item : table.values()) {
    const std::string& name = item.key().value;
    if (!is_identifier(name) && (name.empty() || !std::ranges::all_of(name, fits)))
      item.refuse("is no name that a template can hold", "use letters, digits and `_`");
    values[name] = item.scalar();
  }
  return values;
}

Check read_check(const Value& value) {
  constexpr std::string_view example =
      R"(write { header = "unistd.h" }, { function = "mmap" }, { sizeOf = "long" } or )"
      R"({ symbol = "O_CLOEXEC", headers = ["fcntl.h"] })";
  if (!value.is_table()) value.refuse("is no check", example);
  Table table = value.table();
  const auto kinds = find_fields(table, fields::check_kinds);
  const auto [headers, flags, libs] = find_fields(table, fields::check);
  table.finish();
  if (std::ranges::count(kinds, nullptr) + 1 != std::ssize(kinds))
    value.refuse("needs exactly one of `header`, `function`, `symbol` and `sizeOf`", example);
  const Value& subject = **std::ranges::find_if(kinds, [](const Value* kind) { return kind != nullptr; });
  Check check{subject.key().value, subject.text()};
  check_form(check.subject, Form::Word);
  const bool links = check.kind == "function" || check.kind == "symbol";
  if (links && !is_identifier(check.subject.value))
    subject.refuse("is no C identifier", "write the bare name, without parentheses");
  if (headers != nullptr) check.headers = read_texts(*headers, Form::Word);
  if (flags != nullptr) check.flags = read_texts(*flags, Form::Word);
  if (libs != nullptr) check.libs = read_texts(*libs, Form::Library);
  if (libs != nullptr && !links) libs->refuse("has no use in a check that links nothing", "remove it");
  if (check.kind == "symbol" && check.headers.empty())
    value.refuse("names no header to find the symbol in", R"(add them, as in headers = ["fcntl.h"])");
  Texts included = check.headers;
  if (check.kind == "header") included.push_back(check.subject);
  for (const Text& header : included) {
    if (header.value.find_first_of("<>\"\r\n") == std::string::npos) continue;
    throw base::Error("PKG0002", fmt::format("'{}' is no name of a header", header.value),
                      R"(write it without brackets, as in "sys/mman.h")", header.span);
  }
  return check;
}

std::map<std::string, Check> read_checks(const Value& value) {
  std::map<std::string, Check> checks;
  const Table table = value.table();
  for (const Value& item : table.values()) {
    if (!is_identifier(item.key().value)) item.refuse("is no C identifier", "use letters, digits and `_`");
    checks[item.key().value] = read_check(item);
  }
  return checks;
}

std::string read_style(const Value& value) {
  const std::vector<std::string> known = template_style_names();
  std::string style = value.text().value;
  if (std::ranges::find(known, style) == known.end())
    value.refuse("names no style of template", "use one of: " + base::join_words(known, ", "));
  return style;
}

}  // namespace

const std::vector<std::string>& platform_layer_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const actions::Platform& platform : actions::bundled_platforms()) {
      for (const std::string& name : platform.layers()) {
        if (std::ranges::find(all, name) == all.end()) all.push_back(name);
      }
    }
    for (const actions::Architecture& architecture : actions::architectures)
      base::append_new(all, std::vector{std::string(architecture.name)});
    all.insert(all.end(), {"freebsd", "netbsd", "openbsd"});
    return all;
  }();
  return names;
}

std::vector<std::string> native_layer_names() {
  std::vector<std::string> names = platform_layer_names();
  names.emplace_back(shared_layer);
  return names;
}

void check_form(const Text& text, Form form) {
  const std::string& value = text.value;
  const auto refuse = [&](std::string_view problem, const std::string& help) {
    throw base::Error("PKG0002", fmt::format("'{}' {}", value, problem), help, text.span);
  };
  if (form != Form::Any && value.empty())
    refuse("is empty", form == Form::Path ? "the package's own folder is \".\"" : "remove it");
  if (form == Form::Define && !is_identifier(std::string_view(value).substr(0, value.find_first_of("=(")))) {
    refuse("is no definition", "write \"NAME\" or \"NAME=value\", without -D");
  }
  if (form == Form::Define && value.find_first_of("\r\n") != std::string::npos) {
    refuse("has a line break, where the compiler would cut it", "write it on one line");
  }
  if (form == Form::Symbol && !is_identifier(value))
    refuse("is no symbol", "name each one exactly; patterns go in a `versionScript`");
  if (form == Form::Version && (value.find_first_not_of("0123456789.") != std::string::npos ||
                                base::contains("." + value + ".", ".."))) {
    refuse("is no version of a library", "write numbers with dots between, as in \"1.2.3\"");
  }
  if (form == Form::LinkMode && value != "whole" && value != "needed")
    refuse("is no way to link a library",
           R"(write "whole" or "needed"; for a shared library, write shared = true)");
  if (form == Form::Library && (value.starts_with('-') || value.find_first_of("/ ") != std::string::npos)) {
    refuse("is no name of a library", "write \"m\" for -lm, one library to a string");
  }
}

Binding make_binding(Text header, Text module, const std::optional<Text>& language,
                     const std::optional<Text>& library) {
  check_form(header, Form::Path);
  if (!is_identifier(module.value) ||
      std::ranges::any_of(module.value, [](unsigned char c) { return c == '$' || c >= 0x80; })) {
    throw base::Error("PKG0002", fmt::format("'{}' cannot be the name of a module", module.value),
                      "use letters, digits and `_`, and start with no digit", module.span);
  }
  Binding binding{std::move(header), std::move(module),
                  language ? language->value : std::string(actions::binding_languages[0].name)};
  if (library) binding.library = library->value;
  if (actions::find_binding_language(binding.language) != nullptr) return binding;
  std::vector<std::string> known;
  for (const actions::BindingLanguage& other : actions::binding_languages) known.emplace_back(other.name);
  throw base::Error("PKG0002", fmt::format("Tenon writes no bindings for '{}'", binding.language),
                    "use one of: " + base::join_words(known, ", "), language->span);
}

Texts read_texts(const Value& value, Form form) {
  Texts texts = value.texts();
  for (const Text& text : texts) check_form(text, form);
  return texts;
}

Layered<Native> read_native(Table& table, NativeKey::Scope kind, const std::vector<Feature>* features) {
  Layered<Native> layers = read_layers<Native>(table, native_layer_names(), features, [&](Table& layer) {
    Native native;
    for (const NativeKey& key : native_keys()) {
      const Value* value = layer.find(key.name);
      if (value == nullptr || (key.name == shared_layer && value->is_table())) continue;
      if (!key.belongs_in(kind)) refuse_misplaced(key, *value);
      std::visit([&](auto member) { read(*value, key.form, native.*member); }, key.member);
    }
    return native;
  });
  layers.at("").lists_all_uses = table.find("uses") != nullptr;
  for (const auto& [name, native] : layers) {
    for (const Text& feature : native.required_features) require_feature(*features, feature, "the package");
    if (native.frameworks.empty() || name.ends_with("macos")) continue;
    throw base::Error("PKG0003", "`frameworks` is only for macOS",
                      "move it to the `macos` layer, as in [native.macos]", native.frameworks.front().span);
  }
  return layers;
}

std::vector<std::string> template_style_names() {
  return {std::begin(actions::template_style::all), std::end(actions::template_style::all)};
}

Layered<Generation> read_generation(Table& table, const std::vector<Feature>& features) {
  return read_layers<Generation>(table, platform_layer_names(), &features, [](Table& layer) {
    Generation generation;
    const auto [from, vars, style, defines, checks, command, outputs] =
        find_fields(layer, fields::generation);
    if (from != nullptr) read(*from, Form::Path, generation.from);
    if (vars != nullptr) generation.vars = read_variables(*vars);
    if (style != nullptr) generation.style = read_style(*style);
    if (defines != nullptr) generation.defines = read_values(*defines);
    if (checks != nullptr) generation.checks = read_checks(*checks);
    if (command != nullptr) generation.command = command->texts();
    if (outputs != nullptr) generation.outputs = read_texts(*outputs, Form::Path);
    return generation;
  });
}

}  // namespace project
