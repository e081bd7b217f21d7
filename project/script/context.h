// The `ctx` that a script's `build` gets.
#pragma once

#include <string>

#include "project/script/script.h"
#include "starlark/interpreter.h"

namespace project {

// Where @tenon//X.star lies.
std::string standard_rules_folder();

class ScriptContext {
 public:
  ScriptContext(ConfiguredPackage& package, const ScriptInputs& inputs)
      : package_(package),
        files_(package.files),
        declared_(package.script),
        inputs_(inputs),
        engine_(inputs.registry.engine()) {}

  starlark::Value value(starlark::Interpreter& star);

 private:
  using Call = starlark::Call;
  using Value = starlark::Value;

  static base::Span span_of(const Call& call);
  Text path(const Call& call, const std::string& text);
  RootedPath opened(const Call& call, const std::string& text);
  static std::string generated_name(const Call& call, const std::string& text);
  Native keys(const Call& call);
  // The keys of [native], which the package has from then on.
  Native& library();
  Value built_program(const Call& call, const Package& package, const std::string& name, bool is_for_build);
  Value dependency_tool(const Call& call, const std::string& name);
  static Text name_of(const Call& call);
  std::vector<RunWord> words(const Call& call, const std::vector<Value>& values, bool are_paths);

  void check_environment(const Call& call, const Run& run);

  Value env(const Call& call);
  Value glob(const Call& call);
  Value read(const Call& call);
  Value write(const Call& call);
  Value vendor_dir(const Call& call);
  Value absolute(const Call& call);
  Value c_env(const Call& call);
  Value native(const Call& call);
  Value c_library(const Call& call);
  Value tool(const Call& call);
  Value program(const Call& call);
  Value dependency_dir(const Call& call);
  Value git(const Call& call);
  Value host_tool(const Call& call);
  Value run(const Call& call);
  Value cmake(const Call& call);
  Value warn(const Call& call);

  ConfiguredPackage& package_;
  PackageFiles& files_;
  Declarations& declared_;
  const ScriptInputs& inputs_;
  engine::Engine& engine_;
  base::TextMap<size_t> written_;
};

}  // namespace project
