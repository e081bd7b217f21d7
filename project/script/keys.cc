#include "project/script/keys.h"

#include <fmt/core.h>

#include <cctype>

#include "base/bytes.h"
#include "project/manifest/native_table.h"

namespace project {
namespace {

using Form = NativeKey::Form;
using Argument = starlark::Value;

std::string snake_case(std::string_view name) {
  std::string words;
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0) words += '_';
    words += static_cast<char>(std::tolower(c));
  }
  return words;
}

struct KeyReader {
  const starlark::Call& call;
  const base::Span& span;
  std::string_view name;
  Form form;

  [[noreturn]] void refuse(const Argument& value, std::string_view wanted) const {
    call.fail(fmt::format("`{}` has a {} where {} belongs", name, value.type_name(), wanted));
  }

  Text text(const Argument& value, Form as) const {
    const std::optional<std::string_view> string = value.as_string();
    if (!string) refuse(value, "a string");
    if (string->find('\0') != std::string_view::npos)
      call.fail(fmt::format("`{}` holds a NUL character", name));
    Text checked{std::string(*string), span};
    check_form(checked, as);
    return checked;
  }

  std::span<const Argument> list(const Argument& value) const {
    const auto items = value.as_sequence();
    if (!items) refuse(value, "a list");
    call.charge(items->size() * 50);
    return *items;
  }

  Texts texts(const Argument& value, Form as) const {
    Texts all;
    for (const Argument& item : list(value)) all.push_back(text(item, as));
    return all;
  }

  // The values of a dict, in the order of `keys`; None where it has none.
  std::vector<Argument> fields(const Argument& value, const std::vector<std::string>& keys) const {
    const auto entries = value.as_dict();
    if (!entries) refuse(value, "a dict");
    std::vector<Argument> found(keys.size());
    for (const auto& [key, item] : *entries) {
      const auto known = std::ranges::find(keys, key.as_string().value_or(""));
      if (known == keys.end())
        call.fail(fmt::format("a dict in `{}` has an unknown key", name),
                  "use: " + base::join_words(keys, ", "));
      found[known - keys.begin()] = item;
    }
    return found;
  }

  std::pair<Text, std::optional<Text>> pair(const Argument& value,
                                            const std::vector<std::string>& keys) const {
    if (value.as_string()) return {text(value, form), std::nullopt};
    const std::vector<Argument> both = fields(value, keys);
    return {text(both[0], form), text(both[1], form)};
  }

  void read(const Argument& value, Texts& into) const { into = texts(value, form); }
  void read(const Argument& value, std::optional<Text>& into) const { into = text(value, form); }

  void read(const Argument& value, std::vector<FileRule>& into) const {
    for (const Argument& item : list(value)) {
      const std::vector<Argument> rule = fields(item, {"match", "flags", "defines"});
      into.push_back({rule[0].as_string() ? Texts{text(rule[0], Form::Path)} : texts(rule[0], Form::Path),
                      rule[1].is_none() ? Texts() : texts(rule[1], Form::Word),
                      rule[2].is_none() ? Texts() : texts(rule[2], Form::Define)});
    }
  }

  void read(const Argument& value, std::vector<Dylib>& into) const {
    for (const Argument& item : list(value)) {
      const auto [file, import_library] = pair(item, {"dll", "lib"});
      into.push_back({file, import_library});
    }
  }

  void read(const Argument& value, std::vector<Export>& into) const {
    for (const Argument& item : list(value)) {
      const auto [symbol, as] = pair(item, {"symbol", "as"});
      into.push_back({symbol, as.value_or(symbol).value});
    }
  }

  void read(const Argument& value, std::vector<Binding>& into) const {
    for (const Argument& item : list(value)) {
      const std::vector<Argument> given = fields(item, {"header", "module", "lang", "library"});
      const auto maybe = [&](size_t i) {
        return given[i].is_none() ? std::nullopt : std::optional(text(given[i], Form::Any));
      };
      into.push_back(
          make_binding(text(given[0], Form::Path), text(given[1], Form::Word), maybe(2), maybe(3)));
    }
  }

  void read(const Argument& value, std::optional<bool>& into) const {
    into = value.as_bool();
    if (!into) refuse(value, "True or False");
  }

  // The rest are keys of tests, which no script has.
  template <class Other>
  void read(const Argument& value, Other& /*into*/) const {
    refuse(value, "nothing");
  }
};

}  // namespace

Native read_keys(const starlark::Call& call, const base::Span& span) {
  std::vector<std::string> names;
  std::vector<const NativeKey*> keys;
  for (const NativeKey& key : native_keys()) {
    if (key.scope != NativeKey::Scope::All) continue;
    names.push_back(snake_case(key.name));
    keys.push_back(&key);
  }
  Native native;
  for (size_t i = 0; i < call.names.size(); ++i) {
    const std::string_view name = *call.names[i].as_string();
    if (name == "name" || call.named[i].is_none()) continue;
    const auto known = std::ranges::find(names, name);
    if (known == names.end()) {
      const std::optional<std::string> meant = base::nearest(snake_case(name), names);
      call.fail(
          fmt::format("there is no key `{}`", name),
          meant ? fmt::format("did you mean `{}`?", *meant) : "use one of: " + base::join_words(names, ", "));
    }
    const NativeKey& key = *keys[known - names.begin()];
    std::visit(
        [&](auto member) { KeyReader{call, span, name, key.form}.read(call.named[i], native.*member); },
        key.member);
  }
  return native;
}

std::string describe_keys(const Native& native) {
  base::Writer writer;
  for (const NativeKey& key : native_keys()) {
    if (const auto* list = std::get_if<Texts Native::*>(&key.member)) writer.texts(values_of(native.**list));
    if (const auto* one = std::get_if<std::optional<Text> Native::*>(&key.member))
      writer.text((native.**one).value_or(Text()).value);
  }
  for (const FileRule& rule : native.files)
    writer.texts(values_of(rule.match)).texts(values_of(rule.flags)).texts(values_of(rule.defines));
  return writer.bytes();
}

std::vector<Text*> paths_in(Native& native) {
  std::vector<Text*> paths;
  const auto add = [&](Texts& texts) {
    for (Text& text : texts) paths.push_back(&text);
  };
  for (const NativeKey& key : native_keys()) {
    const auto* list = std::get_if<Texts Native::*>(&key.member);
    if (list != nullptr && key.form == Form::Path) add(native.**list);
  }
  for (FileRule& rule : native.files) add(rule.match);
  for (Dylib& dylib : native.dylibs) {
    paths.push_back(&dylib.file);
    if (dylib.import_library) paths.push_back(&*dylib.import_library);
  }
  for (Binding& binding : native.bindings) paths.push_back(&binding.header);
  if (native.pch) paths.push_back(&*native.pch);
  if (native.version_script) paths.push_back(&*native.version_script);
  return paths;
}

}  // namespace project
