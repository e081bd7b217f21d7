#include "actions/test/runner.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "actions/toolchain/architecture.h"
#include "actions/toolchain/host_files.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

constexpr const char* wasi_script =
    "const wasi = new (require('wasi').WASI)({version: 'preview1', args: process.argv.slice(1), "
    "env: process.env, preopens: {'.': '.'}, returnOnExit: true});"
    "WebAssembly.instantiate(require('fs').readFileSync(process.argv[1]), {wasi_snapshot_preview1: "
    "wasi.wasiImport})"
    ".then(made => process.exitCode = wasi.start(made.instance))";

Runner usual_runner(const Platform& platform) {
  if (platform.format == Format::Wasm) return {{"node", "--no-warnings", "-e", wasi_script, "--"}};
  if (platform.format == Format::Pe)
    return {platform.arch == "aarch64" ? Words() : Words{"wine"}, {"WINEDEBUG=-all"}};
  const Architecture* known = architecture_named(platform.arch);
  if (platform.os != "linux" || known == nullptr) return {};
  return {{fmt::format("qemu-{}", known->qemu)}};
}

}  // namespace

Runner find_runner(const Platform& platform, const std::string& chosen, engine::Reads& reads) {
  const std::string named =
      chosen.empty() && !platform.runs_here() ? reads.variable("TENON_RUNNER").value_or("") : chosen;
  if (named.empty() && platform.runner.empty() && platform.runs_here()) return {};
  Runner runner = usual_runner(platform);
  if (!platform.runner.empty()) runner.command = platform.runner;
  if (!named.empty()) runner.command = base::shell_words(named);
  const std::optional<std::string> program =
      runner.command.empty() ? std::nullopt : find_program(runner.command.front(), reads);
  if (!program) {
    throw base::Error(
        "ENV0006",
        fmt::format("nothing here runs programs for {}{}", platform.name(),
                    runner.command.empty() ? "" : ": there is no '" + runner.command.front() + "'"),
        runner.command.empty() ? "build it with `tenon build`, or name a command that can run it with "
                                 "--runner, or with `runner` under [toolchain.NAME]"
                               : "install it, or name another command with --runner");
  }
  runner.command.front() = *program;
  if (!platform.runs_here() && platform.os == "linux" && !platform.is_static()) {
    runner.folders = library_folders_of(platform);
    runner.environment.push_back("QEMU_LD_PREFIX=" +
                                 (base::below(out_folder, platform.sysroot)
                                      ? base::join(sandbox::work_folder_mark, platform.sysroot)
                                      : runner.folders.front()));
  }
  const std::string temp = base::join(sandbox::work_folder_mark, sandbox::temp_folder);
  runner.sandbox_environment = {"PATH=/usr/bin:/bin", "HOME=" + temp};
  if (platform.format == Format::Pe)
    base::append(runner.sandbox_environment,
                 std::vector<std::string>{"WINEPREFIX=" + temp, "WINEDLLOVERRIDES=mscoree=;mshtml="});
  return runner;
}

}  // namespace actions
