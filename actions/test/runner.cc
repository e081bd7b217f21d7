#include "actions/test/runner.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "actions/toolchain/host_files.h"

namespace actions {
namespace {

constexpr const char* wasi_script =
    "const wasi = new (require('wasi').WASI)({version: 'preview1', args: process.argv.slice(1), "
    "env: process.env, preopens: {'.': '.'}, returnOnExit: true});"
    "WebAssembly.instantiate(require('fs').readFileSync(process.argv[1]), {wasi_snapshot_preview1: "
    "wasi.wasiImport})"
    ".then(made => process.exitCode = wasi.start(made.instance))";

Runner usual_runner(const Platform& platform) {
  if (platform.format == Format::Wasm) return {{"node", "--no-warnings", "-e", wasi_script, "--"}};
  if (platform.format == Format::Pe) return {{"wine"}, {"WINEDEBUG=-all"}};
  if (platform.format == Format::MachO) return {};
  return {{fmt::format("qemu-{}", platform.arch)}};
}

}  // namespace

Runner find_runner(const Platform& platform, const std::string& chosen, engine::Reads& reads) {
  if (chosen.empty() && platform.runs_here()) return {};
  const std::string named = chosen.empty() ? reads.variable("TENON_RUNNER").value_or("") : chosen;
  Runner runner = usual_runner(platform);
  if (!named.empty()) runner.command = base::shell_words(named);
  const std::optional<std::string> program =
      runner.command.empty() ? std::nullopt : find_program(runner.command.front(), reads);
  if (!program) {
    throw base::Error(
        "ENV0006",
        fmt::format("nothing here runs programs for {}{}", platform.name(),
                    runner.command.empty() ? "" : ": there is no '" + runner.command.front() + "'"),
        runner.command.empty()
            ? "build it with `tenon build`, or name a command that can run it with --runner"
            : "install it, or name another command with --runner");
  }
  runner.command.front() = *program;
  if (!platform.runs_here() && !platform.loader.empty()) {
    runner.folders = {fmt::format("/usr/{}", platform.triple)};
    runner.environment.push_back("QEMU_LD_PREFIX=" + runner.folders.front());
  }
  const std::string temp = base::join(sandbox::work_folder_mark, sandbox::temp_folder);
  runner.sandbox_environment = {"PATH=/usr/bin:/bin", "HOME=" + temp};
  if (platform.format == Format::Pe)
    base::append(runner.sandbox_environment,
                 std::vector<std::string>{"WINEPREFIX=" + temp, "WINEDLLOVERRIDES=mscoree=;mshtml="});
  return runner;
}

}  // namespace actions
