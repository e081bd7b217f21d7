#include "project/manifest/schema.h"

#include <nlohmann/json.hpp>

#include "actions/bind/program/languages.h"
#include "project/manifest/fields.h"
#include "project/manifest/native_table.h"

namespace project {
namespace {

using Json = nlohmann::ordered_json;
using Form = NativeKey::Form;
using Scope = NativeKey::Scope;
using Type = Field::Type;

Json shape_of(Type type);

Json typed(const char* type) { return {{"type", type}}; }
Json matching(const char* pattern) { return {{"type", "string"}, {"pattern", pattern}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json map_of(const Json& value) { return {{"type", "object"}, {"additionalProperties", value}}; }
Json either(const Json& one, const Json& other) { return {{"anyOf", Json::array({one, other})}}; }
Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Json by_name(const Json& value) {
  Json map = map_of(value);
  map["propertyNames"] = shape_of(Type::Name);
  return map;
}

Json with_fields(Json table, std::span<const Field> fields) {
  for (const Field& field : fields) {
    Json& property = table["properties"][std::string(field.name)] = shape_of(field.type);
    property["description"] = field.help;
    if (field.is_required) table["required"].push_back(field.name);
  }
  return table;
}

Json table_of(std::span<const Field> fields) { return with_fields(map_of(false), fields); }

Json with_layers(Json table, const std::vector<std::string>& names, const std::string& layer) {
  for (const std::string& name : names) table["properties"][name] = reference(layer);
  table["patternProperties"]["^[a-z][a-z0-9_.]*(-[a-z][a-z0-9_.]*){1,3}$"] = reference(layer);
  table["properties"][std::string(feature_layers)] = by_name(reference(layer));
  return table;
}

Json source_with(std::span<const Field> own) {
  Json table = with_fields(with_fields(table_of(fields::locations), fields::pins), fields::source);
  for (const Field& location : fields::locations)
    table["oneOf"].push_back({{"required", Json::array({location.name})}});
  for (const Field& pin : fields::pins) table["dependencies"][std::string(pin.name)] = Json::array({"git"});
  table["dependencies"]["submodules"] = Json::array({"git"});
  return with_fields(with_fields(table, fields::component), own);
}

Json text_of(Form form) {
  if (form == Form::Any) return typed("string");
  if (form == Form::Define) return matching("^[^-0-9=( ]");
  if (form == Form::Library) return matching("^[^-/ ][^/ ]*$");
  if (form == Form::Version) return matching(R"(^[0-9]+(\.[0-9]+)*$)");
  if (form == Form::LinkMode) return {{"enum", Json::array({"whole", "needed"})}};
  return {{"type", "string"}, {"minLength", 1}};
}

// By the type of the member that a native key fills.
struct NativeShape {
  Json text;

  Json operator()(Texts Native::* /*member*/) const { return list_of(text); }
  Json operator()(std::optional<Text> Native::* /*member*/) const { return text; }
  Json operator()(std::optional<bool> Native::* /*member*/) const { return typed("boolean"); }
  Json operator()(std::map<std::string, std::string> Native::* /*member*/) const { return map_of(text); }
  Json operator()(std::optional<double> Native::* /*member*/) const {
    return {{"type", "number"}, {"exclusiveMinimum", 0}, {"maximum", longest_timeout}};
  }
  Json operator()(std::optional<unsigned> Native::* /*member*/) const {
    return {{"type", "integer"}, {"minimum", 0}, {"maximum", most_retries}};
  }
  Json operator()(std::vector<FileRule> Native::* /*member*/) const {
    return list_of(table_of(fields::file_rule));
  }
  Json operator()(std::vector<Binding> Native::* /*member*/) const {
    return list_of(table_of(fields::binding));
  }
  Json operator()(std::vector<Dylib> Native::* /*member*/) const {
    return list_of(either(text, table_of(fields::dylib)));
  }
  Json operator()(std::vector<Export> Native::* /*member*/) const {
    return list_of(either(text, table_of(fields::renamed_export)));
  }
};

Json native_layer(Scope kind) {
  Json table = map_of(false);
  for (const NativeKey& key : native_keys()) {
    const std::string name(key.name);
    if (key.belongs_in(kind)) table["properties"][name] = reference("key." + name);
  }
  return table;
}

Json native_table(Scope kind, const std::string& layer) {
  Json table = with_layers(native_layer(kind), native_layer_names(), layer);
  if (kind == Scope::Library)
    table["properties"]["shared"] = either(reference("key.shared"), reference(layer));
  return table;
}

Json package_source() {
  return with_fields(with_fields(source_with(fields::dependency), fields::foreign_dependency),
                     fields::foreign_keys);
}

Json dependency() {
  Json table = package_source();
  table["oneOf"].push_back({{"required", Json::array({"workspace"})}});
  return table;
}

Json shape_of(Type type) {
  const Json word = text_of(Form::Word);
  switch (type) {
    case Type::Text:
      return typed("string");
    case Type::Word:
      return text_of(Form::Word);
    case Type::Name:
      return matching("^[A-Za-z0-9_][-A-Za-z0-9_+.]{0,99}$");
    case Type::Flag:
      return typed("boolean");
    case Type::Texts:
      return list_of(typed("string"));
    case Type::Words:
      return list_of(word);
    case Type::WordOrWords:
      return either(word, list_of(word));
    case Type::FlagOrWords:
      return either(typed("boolean"), list_of(word));
    case Type::Defines:
      return list_of(text_of(Form::Define));
    case Type::Optimisation:
      return {{"type", "integer"}, {"minimum", 0}, {"maximum", 3}};
    case Type::Hash:
      return matching("^sha256:[0-9a-fA-F]{64}$");
    case Type::PackageUrl:
      return matching("^pkg:[A-Za-z][^/ ]*/[^ ]+$");
    case Type::Cpe:
      return matching("^cpe:(2\\.3:|/)[aho]:[^: ]+:[^ ]+$");
    case Type::Install:
      return table_of(fields::install);
    case Type::InstalledFiles:
      return list_of(table_of(fields::installed_files));
    case Type::BindingLanguage: {
      Json names;
      for (const actions::BindingLanguage& language : actions::binding_languages)
        names.push_back(language.name);
      return {{"enum", names}};
    }
    case Type::TemplateStyle:
      return {{"enum", template_style_names()}};
    case Type::Values:
      return map_of({{"type", Json::array({"string", "number", "boolean"})}});
    case Type::Checks:
      return map_of(with_fields(table_of(fields::check_kinds), fields::check));
    case Type::BuildSystemName:
      return {{"enum", Json::array({"cmake", "meson"})}};
    case Type::Options:
      return map_of(
          either({{"type", Json::array({"string", "number", "boolean"})}}, list_of(typed("string"))));
    case Type::ForeignProject:
      return with_fields(table_of(fields::foreign), fields::foreign_keys);
    case Type::Package:
      return with_fields(table_of(fields::package), fields::component);
    case Type::Dependencies:
      return by_name(reference("dependency"));
    case Type::Workspace:
      return table_of(fields::workspace);
    case Type::Sources:
      return by_name(package_source());
    case Type::Features:
      return by_name(list_of(word));
    case Type::Defaults:
      return reference("library");
    case Type::Library:
      return with_fields(native_table(Scope::Library, "libraryLayer"), fields::library);
    case Type::Libraries:
      return by_name(reference("library"));
    case Type::Trees:
      return by_name(source_with({}));
    case Type::Generated:
      return map_of(with_layers(table_of(fields::generation), platform_layer_names(), "generation"));
    case Type::Programs:
      return by_name(reference("program"));
    case Type::RunPrograms:
      return by_name(reference("runProgram"));
    case Type::Profiles:
      return by_name(table_of(fields::profile));
    case Type::ToolchainChoice:
      return with_fields(by_name(table_of(fields::declared_toolchain)), fields::toolchain);
    case Type::Remote:
      return table_of(fields::remote);
    case Type::Trust:
      return table_of(fields::trust);
  }
  return {};
}

}  // namespace

std::string manifest_schema() {
  // The draft that editors' TOML plug-ins know best.
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", manifest_name}};
  schema.update(table_of(fields::manifest));
  schema["anyOf"] =
      Json::array({{{"required", Json::array({"package"})}}, {{"required", Json::array({"workspace"})}}});
  Json& definitions = schema["definitions"] = {{"dependency", dependency()},
                                               {"generation", table_of(fields::generation)},
                                               {"library", native_table(Scope::Library, "libraryLayer")},
                                               {"program", native_table(Scope::Program, "layer")},
                                               {"runProgram", native_table(Scope::Run, "runLayer")},
                                               {"libraryLayer", native_layer(Scope::Library)},
                                               {"layer", native_layer(Scope::Program)},
                                               {"runLayer", native_layer(Scope::Run)}};
  for (const NativeKey& key : native_keys()) {
    Json& shape = definitions["key." + std::string(key.name)] =
        std::visit(NativeShape{text_of(key.form)}, key.member);
    shape["description"] = key.help;
  }
  return schema.dump(2) + "\n";
}

}  // namespace project
