#include "project/script/context.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "actions/run/c_env.h"
#include "base/installation.h"
#include "project/flags.h"
#include "project/manifest/native_table.h"
#include "project/manifest/parse.h"
#include "project/script/keys.h"
#include "project/trees.h"

namespace project {
namespace {

using starlark::optional;
using starlark::required;

// Each declaration counts as this many of the script's steps, so that an endless loop of declarations hits
// the limit before memory runs out.
constexpr size_t cost_of_declaring = 2000;

std::string without_nul(const starlark::Call& call, const std::string& text) {
  if (text.find('\0') != std::string::npos) call.fail("an argument holds a NUL character");
  call.charge(text.size());
  return text;
}

}  // namespace

std::string standard_rules_folder() {
  // When Tenon builds itself, they lie beside its programs.
  const std::string folder = base::join(base::libexec_folder(), "rules");
  return base::type_of(folder) == base::FileType::Absent ? base::libexec_folder() : folder;
}

// The user's own line, when one of Tenon's rules made the call.
base::Span ScriptContext::span_of(const Call& call) {
  for (const base::Span& span : call.stack()) {
    if (!base::below(standard_rules_folder(), span.file)) return span;
  }
  return call.span();
}

// As a manifest would spell it. What lies outside the package becomes a tree.
Text ScriptContext::path(const Call& call, const std::string& text) {
  Text spelt{without_nul(call, text), span_of(call)};
  check_form(spelt, NativeKey::Form::Path);
  for (const auto& [name, root] : files_.roots()) {
    if (const auto inner = base::below(root->path, text); inner && !name.empty())
      spelt.value = base::join("@" + name, *inner);
  }
  const bool leaves =
      !files_.package().is_fetched() && !text.starts_with('@') && !base::RelativePath::parse(text);
  if (text.starts_with('/') || leaves) {
    spelt.value = add_outside_tree(
        files_, {text.starts_with('/') ? text : base::join(files_.package().folder, text), spelt.span},
        inputs_.registry);
  }
  if (const std::string_view tree = tree_named_by(spelt.value); !tree.starts_with(dependency_root_prefix))
    declared_.trees.emplace(tree);
  return spelt;
}

RootedPath ScriptContext::opened(const Call& call, const std::string& text) {
  RootedPath place = files_.parse(path(call, text));
  if (place.root->name == "gen")
    call.fail("a script cannot look into @gen, which is made after it has run",
              "name the file in a `ctx.run`");
  if (place.root->tree) return place;
  const std::string name = place.root->name;
  files_ = with_trees(files_, {name}, inputs_.sources, inputs_.registry);
  return {files_.roots().at(name).get(), place.inner};
}

std::string ScriptContext::generated_name(const Call& call, const std::string& text) {
  const std::optional<base::RelativePath> name =
      base::RelativePath::parse(base::below("@gen", without_nul(call, text)).value_or(text));
  if (!name || name->str().empty() || name->str().starts_with('@'))
    call.fail(fmt::format("'{}' is no name inside @gen", text), "write one such as \"parse.c\"");
  return name->str();
}

Native ScriptContext::keys(const Call& call) {
  Native native = read_keys(call, span_of(call));
  for (Text* text : paths_in(native)) *text = path(call, text->value);
  declared_.trees.merge(trees_named_by(native));
  return native;
}

Native& ScriptContext::library() {
  package_.has_native = true;
  return package_.native.keys;
}

Text ScriptContext::name_of(const Call& call) {
  std::optional<std::string_view> name =
      call.positional.size() == 1 ? call.positional[0].as_string() : std::nullopt;
  for (size_t i = 0; call.positional.empty() && i < call.names.size(); ++i) {
    if (call.names[i].as_string() == "name") name = call.named[i].as_string();
  }
  if (!name || !is_valid_name(*name))
    call.fail("it takes a name, and then keys",
              "use letters, digits and `_-+.` in the name, as in (\"lua\", sources = [...])");
  return {std::string(*name), span_of(call)};
}

std::vector<RunWord> ScriptContext::words(const Call& call, const std::vector<Value>& values,
                                          bool are_paths) {
  std::vector<RunWord> all;
  for (const Value& value : values) {
    if (const auto* tool = value.payload<RunWord>()) {
      all.push_back(*tool);
    } else if (const std::optional<std::string_view> string = value.as_string()) {
      const std::string text = without_nul(call, std::string(*string));
      if (files_.roots().contains(tree_named_by(text))) declared_.trees.emplace(tree_named_by(text));
      all.emplace_back(are_paths ? path(call, text).value : text);
    } else {
      call.fail(fmt::format("a {} is neither a string nor a tool", value.type_name()));
    }
  }
  return all;
}

starlark::Value ScriptContext::env(const Call& call) {
  std::string name;
  Value otherwise;
  call.unpack({required("name", name), optional("default", otherwise)});
  if (name.empty() || base::contains(without_nul(call, name), "="))
    call.fail(fmt::format("'{}' is no name of a variable", name));
  const std::optional<std::string> value = engine_.reads().variable(name);
  if (value) engine_.conceal(name, *value);
  return value ? call.interpreter().string(*value) : otherwise;
}

starlark::Value ScriptContext::glob(const Call& call) {
  Value include;
  std::vector<std::string> exclude;
  call.unpack({required("patterns", include), optional("exclude", exclude)});
  std::vector<RootedPath> excluded;
  excluded.reserve(exclude.size());
  for (const std::string& pattern : exclude) excluded.push_back(opened(call, pattern));
  const Patterns unwanted(excluded);
  std::set<std::string> found;
  for (const Value& pattern : include.as_sequence().value_or(std::span(&include, 1))) {
    if (!pattern.as_string()) call.fail("a pattern is a string");
    const RootedPath place = opened(call, std::string(*pattern.as_string()));
    const Text text{place.spelling(), span_of(call)};
    std::vector<std::string> unsearched;
    const auto is_unwanted = [&](const std::string& path) { return unwanted.match({place.root, path}); };
    for (const base::FolderEntry& match : place.root->tree->glob(place.inner, &unsearched, is_unwanted)) {
      const RootedPath file{place.root, match.name};
      call.charge(100);
      if (unwanted.match(file)) continue;
      const engine::SourceTree::Found target = place.root->tree->find(match.name);
      if (target.escapes) files_.require_reachable(file, text);
      if (target.type == base::FileType::File) found.insert(file.spelling());
    }
    for (const std::string& folder : unsearched) {
      if (!is_unwanted(folder)) files_.refuse_unsearched({place.root, folder}, text);
    }
  }
  return call.interpreter().strings({found.begin(), found.end()});
}

starlark::Value ScriptContext::read(const Call& call) {
  std::string name;
  call.unpack({required("path", name)});
  const std::string text = read_text(engine_, files_.file({opened(call, name).spelling(), span_of(call)}));
  call.charge(text.size());
  return call.interpreter().string(base::without_bom(text));
}

starlark::Value ScriptContext::write(const Call& call) {
  std::string name;
  Value content;
  call.unpack({required("name", name), required("text", content)});
  const std::optional<std::string_view> text = content.as_string() ? content.as_string() : content.as_bytes();
  if (!text) call.fail(fmt::format("it writes a string or bytes, not a {}", content.type_name()));
  call.charge(text->size());
  name = generated_name(call, name);
  const auto [earlier, is_new] = written_.emplace(name, declared_.writes.size());
  if (is_new || declared_.writes[earlier->second].text != *text)
    declared_.writes.push_back({{name, span_of(call)}, std::string(*text), declared_.count()});
  return call.interpreter().string("@gen/" + name);
}

starlark::Value ScriptContext::vendor_dir(const Call& call) {
  std::string name;
  call.unpack({required("name", name)});
  return call.interpreter().string(
      files_.parse(path(call, name.starts_with('@') ? name : "@" + name)).path());
}

starlark::Value ScriptContext::absolute(const Call& call) {
  std::string name;
  call.unpack({required("path", name)});
  const RootedPath place = files_.parse(path(call, name));
  // A member's own files are told apart by a folder that they do not lie in.
  const std::string start = place.root->name.empty()
                                ? base::join(actions::packages_folder, files_.package().name())
                                : place.root->path;
  return call.interpreter().string(base::join(sandbox::work_folder, base::join(start, place.inner)));
}

starlark::Value ScriptContext::c_env(const Call& call) {
  bool cxx = false;
  call.unpack({optional("cxx", cxx)});
  const auto resolved = [&](const Texts& list) {
    ResolvedFlags flags =
        resolve_flags(inputs_.files.at(&inputs_.top), list, actions::FlagsOf::Compile, engine_);
    for (const PathInFlag& path : flags.paths) {
      if (!path.place || path.place->root->name != "gen") continue;
      throw base::Error(
          "PKG0002",
          fmt::format("the profile names '{}', and a library's own build, which gets its flags, "
                      "may run before that is made",
                      path.text.value),
          "move the flag to the tables that need it", path.text.span);
    }
    return std::move(flags.words);
  };
  const Profile& profile = inputs_.profile;
  actions::CompileOptions options = profile.compile;
  options.flags = resolved(profile.flags);
  return call.interpreter().string_dict(actions::c_env_variables(
      options, resolved(profile.c_flags), resolved(profile.cxx_flags), cxx, package_.platform));
}

starlark::Value ScriptContext::native(const Call& call) {
  if (!call.positional.empty()) call.fail("it takes only keys, as in (sources = [...])");
  add_keys(library(), keys(call));
  return {};
}

starlark::Value ScriptContext::c_library(const Call& call) {
  CLibrary group{name_of(call), keys(call)};
  for (const CLibrary& other : declared_.c_libraries) {
    if (other.name.value == group.name.value)
      call.fail(fmt::format("there is a library '{}' already, from line {}", other.name.value,
                            other.name.span.line));
  }
  // Keys about the link or about dependents go to the package's library.
  Native shared = std::exchange(group.native, {});
  for (const auto list :
       {&Native::sources, &Native::exclude, &Native::include, &Native::private_include, &Native::defines,
        &Native::flags, &Native::c_flags, &Native::cxx_flags, &Native::d_flags})
    std::swap(group.native.*list, shared.*list);
  for (const auto text : {&Native::c_standard, &Native::cxx_standard, &Native::pch})
    std::swap(group.native.*text, shared.*text);
  std::swap(group.native.files, shared.files);
  std::swap(group.native.better_c, shared.better_c);
  add_keys(library(), shared);
  declared_.c_libraries.push_back(std::move(group));
  return {};
}

starlark::Value ScriptContext::tool(const Call& call) {
  if (const auto name = call.positional.empty() ? std::nullopt : call.positional[0].as_string();
      name && base::contains(*name, ":"))
    return dependency_tool(call, std::string(*name));
  const Program made{ProgramKind::Tool, name_of(call), {{"", keys(call)}}, declared_.count()};
  if (call.names.empty() && find_among(files_.package().build_dependencies, made.name.value) != nullptr)
    call.fail("the tool has no sources",
              fmt::format("for a program of the package '{0}', write \"{0}:PROGRAM\"", made.name.value));
  auto known = std::ranges::find_if(declared_.tools,
                                    [&](const auto& other) { return other->name.value == made.name.value; });
  if (known == declared_.tools.end())
    known = declared_.tools.insert(known, std::make_shared<const Program>(made));
  if (describe_keys((*known)->layers.at("")) != describe_keys(made.layers.at(""))) {
    call.fail(fmt::format("there is another tool '{}' already, from line {}", made.name.value,
                          (*known)->name.span.line));
  }
  return call.interpreter().opaque("tool", RunWord(declared_.programs.emplace_back(known->get())));
}

starlark::Value ScriptContext::host_tool(const Call& call) {
  std::string name;
  bool is_required = true;
  call.unpack({required("name", name), optional("required", is_required)});
  if (base::contains(without_nul(call, name), "/") && !name.starts_with('/')) {
    call.fail(fmt::format("'{}' is neither a plain name nor an absolute path", name),
              "a program of the package needs no `host_tool`: give its path to `ctx.run`");
  }
  const std::optional<std::string> program = actions::find_program(name, engine_.reads());
  if (!program && is_required)
    throw base::Error("BLD0002",
                      fmt::format("the script needs the program '{}', which this machine lacks", name),
                      "install it, or put it on PATH", span_of(call));
  return program ? call.interpreter().opaque("host_tool", RunWord(HostTool{*program})) : Value();
}

void ScriptContext::check_environment(const Call& call, const Run& run) {
  for (const auto& [name, value] : run.environment) {
    if (name.empty() || base::contains(without_nul(call, name), "="))
      call.fail(fmt::format("'{}' is no name of a variable", name));
    words(call, {call.interpreter().string(value)}, false);
  }
}

starlark::Value ScriptContext::cmake(const Call& call) {
  Run made{.span = span_of(call), .order = declared_.count(), .sees_dependencies = true};
  CMakeRun& project = made.cmake.emplace();
  std::string name;
  std::vector<Value> options;
  std::vector<Value> inputs;
  call.unpack({required("name", name), required("source", project.source), optional("options", options),
               optional("system", project.system), optional("expect", project.expected),
               optional("inputs", inputs), optional("env", made.environment)},
              2);
  project.source = path(call, project.source).value;
  made.command = words(call, options, false);
  for (const RunWord& option : made.command) {
    const auto* text = std::get_if<std::string>(&option);
    if (text == nullptr || !base::contains(*text, "="))
      call.fail("an option is a string of the form NAME=VALUE");
  }
  made.inputs = words(call, inputs, true);
  made.inputs.emplace_back(project.source);
  check_environment(call, made);
  made.output_folders = {generated_name(call, name)};
  made.label = "@gen/" + made.output_folders.front();
  return call.interpreter().string(declared_.runs.emplace_back(std::move(made)).label);
}

starlark::Value ScriptContext::run(const Call& call) {
  Run made{span_of(call), declared_.count()};
  std::vector<Value> command;
  std::vector<Value> inputs;
  call.unpack(
      {required("command", command), optional("outputs", made.outputs),
       optional("output_dirs", made.output_folders), optional("inputs", inputs),
       optional("stdin", made.input), optional("stdout", made.output), optional("cwd", made.folder),
       optional("env", made.environment), optional("label", made.label), optional("publish", made.publishes),
       optional("dependencies", made.sees_dependencies), optional("parallel", made.is_parallel)},
      1);
  made.command = words(call, command, false);
  made.inputs = words(call, inputs, true);
  if (made.command.empty()) call.fail("the command is empty");
  if (auto* program = std::get_if<std::string>(&made.command.front());
      program != nullptr && !base::below(sandbox::work_folder, *program)) {
    *program = path(call, *program).value;
  }
  for (std::optional<std::string>* place : {&made.input, &made.folder}) {
    if (*place) *place = path(call, **place).value;
  }
  check_environment(call, made);
  std::vector<std::string> paths;
  for (std::vector<std::string>* names : {&made.outputs, &made.output_folders}) {
    for (std::string& name : *names) name = generated_name(call, name);
  }
  if (made.output)
    base::append_new(made.outputs, std::vector{*(made.output = generated_name(call, *made.output))});
  for (const std::vector<std::string>* names : {&made.outputs, &made.output_folders}) {
    for (const std::string& name : *names) paths.push_back("@gen/" + name);
  }
  if (paths.empty())
    call.fail("a run without outputs would never be needed",
              "name them in `outputs`, `output_dirs` or `stdout`");
  if (made.label.empty()) made.label = paths.front();
  declared_.runs.push_back(std::move(made));
  return call.interpreter().strings(paths);
}

starlark::Value ScriptContext::warn(const Call& call) {
  std::string text;
  call.unpack({required("message", text)});
  declared_.warnings.push_back(
      {.code = "BLD0003", .message = text, .span = span_of(call), .severity = base::Severity::Warning});
  call.charge(text.size());
  return {};
}

starlark::Value ScriptContext::value(starlark::Interpreter& star) {
  const actions::Platform& platform = package_.platform;
  starlark::Fields fields{{"target", star.structure({{"triple", star.string(platform.triple)},
                                                     {"gnu_triple", star.string(platform.gnu_triple())},
                                                     {"os", star.string(platform.os)},
                                                     {"arch", star.string(platform.arch)},
                                                     {"is_host", Value::boolean(platform.is_host())}},
                                                    "target")},
                          {"profile", star.string(inputs_.profile_name)},
                          {"features", star.strings(files_.package().features)},
                          {"gen_dir", star.string(files_.gen().path)}};
  const auto add = [&](const std::string& name, const starlark::NativeFunction& body) {
    fields.emplace_back(name, star.function("ctx." + name, [body](const Call& call) {
      call.charge(cost_of_declaring);
      return body(call);
    }));
  };
  const std::pair<const char*, Value (ScriptContext::*)(const Call&)> methods[] = {
      {"env", &ScriptContext::env},
      {"glob", &ScriptContext::glob},
      {"read", &ScriptContext::read},
      {"write", &ScriptContext::write},
      {"vendor_dir", &ScriptContext::vendor_dir},
      {"absolute", &ScriptContext::absolute},
      {"c_env", &ScriptContext::c_env},
      {"native", &ScriptContext::native},
      {"c_library", &ScriptContext::c_library},
      {"tool", &ScriptContext::tool},
      {"program", &ScriptContext::program},
      {"dependency_dir", &ScriptContext::dependency_dir},
      {"git", &ScriptContext::git},
      {"host_tool", &ScriptContext::host_tool},
      {"run", &ScriptContext::run},
      {"cmake", &ScriptContext::cmake},
      {"warn", &ScriptContext::warn}};
  for (const auto& [name, method] : methods) add(name, std::bind_front(method, this));

  using Form = NativeKey::Form;
  const std::tuple<const char*, Texts Native::*, Form> one_more[] = {
      {"link_lib", &Native::libs, Form::Library},      {"link_search", &Native::link_search, Form::Path},
      {"link_archive", &Native::archives, Form::Path}, {"link_framework", &Native::frameworks, Form::Library},
      {"pkg_config", &Native::pkg_config, Form::Word}, {"beside_binary", &Native::beside_binary, Form::Path}};
  for (const auto& [name, member, form] : one_more) {
    add(name, [this, member = member, form = form](const Call& call) {
      std::string text;
      call.unpack({required(form == Form::Path ? "path" : "name", text)});
      check_form({without_nul(call, text), span_of(call)}, form);
      if (member == &Native::beside_binary && text.starts_with('/') &&
          engine_.reads().stamp(text).type != base::FileType::File) {
        throw base::Error("BLD0006", fmt::format("there is no file '{}' to put beside the binary", text),
                          "check the path", span_of(call));
      }
      (library().*member).push_back(form == Form::Path ? path(call, text) : Text{text, span_of(call)});
      return Value();
    });
  }
  return star.structure(fields, "ctx");
}

}  // namespace project
