#include "actions/compile/precompile.h"

#include <fmt/core.h>

#include "actions/compile/command.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/llvm.h"

namespace actions {
namespace {

constexpr std::string_view output = "header.pch";

// Each unit includes these itself, after the precompiled header, and must not get them twice.
Words without_forced_includes(const Words& flags) {
  Words kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    if (flag == "-include" || flag == "--include") {
      ++i;
    } else if (!flag.starts_with("-include") && !flag.starts_with("--include=")) {
      kept.push_back(flag);
    }
  }
  return kept;
}

}  // namespace

engine::Action precompile_action(Toolchain& toolchain, engine::Reads& reads, const std::string& header,
                                 const Dialect& dialect, const Words& flags,
                                 std::shared_ptr<const engine::ViewSpec> view) {
  const Compiler& compiler = toolchain.compiler(dialect.is_cxx);
  Words own{"-include", as_argument(header)};
  base::append(own, without_forced_includes(flags));
  // Nothing but the header is kept, and with this flag a compiler would precompile the preprocessor's output.
  std::erase_if(own, [](const std::string& flag) { return base::contains(flag, "-save-temps"); });
  redirect_side_files(own, std::string(output_folder));
  engine::Action action = compiler_action(toolchain, reads, header, dialect, own, std::move(view));
  action.kind = kind("precompile");
  action.outputs = {{std::string(output)}};
  // An executor might have no /proc, and clang would store its real folder.
  action.policy.remote_execution = engine::RemoteExecution::Never;
  Words& words = action.arguments;
  if (compiler.is_clang) {
    base::append(words, Words{"-Xclang", "-fno-pch-timestamp"});
    // It would store the real place of its own folder.
    if (toolchain.is_bundled()) words.push_back("-resource-dir=" + clang_resource_folder());
  }
  // As the main file, the header would draw warnings that it does not draw when it is included.
  base::append(words, Words{"-x", fmt::format("{}-header", dialect.option), "-c", "/dev/null", "-o",
                            output_path(output)});
  return action;
}

void start_from(engine::Action& compile, const Compiler& compiler, const std::string& header,
                const engine::Produced& precompiled) {
  Words words;
  if (compiler.is_clang) {
    const std::string path = base::join(inputs_folder, output);
    compile.inputs.push_back({path, precompiled});
    // The engine has checked the headers behind it, by their content.
    words = {"-include-pch", path, "-Xclang", "-fno-validate-pch",
             fmt::format("-ffile-prefix-map={}/=", precompiled_root)};
  } else {
    // gcc takes NAME.gch for NAME, and reads NAME itself whenever it finds fault with the other.
    const std::string path = base::join(inputs_folder, "header.h");
    compile.inputs.push_back({path + ".gch", precompiled});
    compile.inputs.push_back(
        {path, engine::Literal{fmt::format("#include \"{}\"\n", base::relative_to(inputs_folder, header))}});
    words = {"-include", path};
  }
  compile.arguments.insert(compile.arguments.begin() + std::ssize(compiler.command), words.begin(),
                           words.end());
}

}  // namespace actions
