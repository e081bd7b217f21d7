#include "rules/d/ldc.h"

#include <fmt/core.h>

#include "actions/kinds.h"
#include "actions/paths.h"

namespace rules {

const std::string_view d_load_source = R"(
int rt_init(void);
int rt_term(void);
__attribute__((constructor)) static void start(void) { rt_init(); }
__attribute__((destructor)) static void stop(void) { rt_term(); }
)";

const std::string_view d_start_source = R"(
int rt_init(void);
int rt_term(void);
int atexit(void (*)(void));
int __real_main(int, char**, char**);
__attribute__((weak)) int _Dmain(void);
static void stop(void) { rt_term(); }
int __wrap_main(int count, char** arguments, char** environment) {
  if (!_Dmain && (!rt_init() || atexit(stop) != 0)) return 1;
  return __real_main(count, arguments, environment);
}
)";

Ldc::Ldc(engine::Reads& reads, actions::HostFiles host) : host_(std::move(host)) {
  const std::string name = reads.variable("DC").value_or("ldc2");
  const std::optional<std::string> program = actions::find_program(name, reads);
  if (!program) {
    throw base::Error("ENV0002", fmt::format("D sources need '{}', which this machine lacks", name),
                      "install LDC (Debian: ldc), or name it in $DC");
  }
  program_ = *program;
  prefix_ = base::parent(base::parent(reads.real_path(program_).value_or(program_)));
  host_.add_program(program_);
}

actions::Words Ldc::flags(const actions::CompileOptions& options, const actions::Platform& platform,
                          bool better_c) {
  actions::Words flags{fmt::format("-O{}", options.optimisation)};
  if (platform.format != actions::Format::Wasm && !platform.is_bare_metal())
    flags.emplace_back("-relocation-model=pic");
  if (!platform.is_host()) {
    const std::string& triple = platform.usual_triple;
    const size_t dash = triple.find('-');
    flags.push_back("-mtriple=" +
                    (platform.format == actions::Format::MachO
                         ? fmt::format("{}-apple-macos13", platform.machine)
                         : fmt::format("{}-unknown{}", triple.substr(0, dash), triple.substr(dash))));
    if (triple.starts_with("riscv64-linux"))
      flags.insert(flags.end(), {"-mattr=+m,+a,+f,+d,+c", "-mabi=lp64d"});
  }
  if (options.debug_info) flags.emplace_back("-g");
  if (options.fast_math) flags.emplace_back("-ffast-math");
  if (options.deny_warnings) flags.emplace_back("-w");
  // The collector does not scan the stack frames that the sanitizer would move to the heap.
  if (options.instrumentation == actions::Instrumentation::Address)
    flags.insert(flags.end(), {"-fsanitize=address", "-asan-use-after-return=never", "-frame-pointer=all"});
  // The sanitizer does not see the locks in D's runtime, and would report sound code that uses it.
  if (options.instrumentation == actions::Instrumentation::Thread && better_c)
    flags.emplace_back("-fsanitize=thread");
  // A unit test without its asserts could only pass.
  const bool tests =
      std::ranges::any_of(options.flags, [](const std::string& flag) { return flag.ends_with("-unittest"); });
  if (std::ranges::count(options.defines, "NDEBUG") > 0 && !tests)
    flags.emplace_back("-enable-asserts=false");
  if (better_c) flags.emplace_back("-betterC");
  for (const std::string& folder : options.includes) {
    flags.insert(flags.end(), {"-I=" + actions::as_argument(folder), "-J=" + actions::as_argument(folder)});
  }
  base::append(flags, options.flags);
  return flags;
}

engine::ViewSpec Ldc::mounts() {
  actions::Words folders{"/etc/ldc2.conf"};
  if (prefix_ != "/usr")
    folders.insert(folders.end(), {base::join(prefix_, "etc/ldc2.conf"), base::join(prefix_, "import")});
  return host_.system(folders);
}

engine::Action Ldc::compile(const std::string& source, const actions::Words& flags,
                            std::shared_ptr<const engine::ViewSpec> view) const {
  // LLVM writes $PWD into debug data if it leads to the working folder.
  engine::Action action{.kind = actions::kind("compile"),
                        .arguments = {program_, "--enable-color"},
                        .environment = {"PWD=/proc/self/cwd", "SOURCE_DATE_EPOCH=0"},
                        .view = std::move(view),
                        .reads = {source},
                        .outputs = {{"unit.o"}}};
  base::append(action.arguments, flags);
  action.arguments.insert(action.arguments.end(),
                          {"-c", actions::as_argument(source), "-of=" + actions::output_path("unit.o")});
  return action;
}

void Ldc::add_runtime(actions::LinkLine& line) const {
  line.unwinds = true;
  if (prefix_ != "/usr")
    line.library_flags.push_back("-L" + line.host_folders.emplace_back(base::join(prefix_, "lib")));
  // The list of modules is a section that only its start and its end refer to.
  line.flags.emplace_back("-Wl,-z,nostart-stop-gc");
  if (line.shared) {
    base::append(line.library_flags, actions::Words{base::join(prefix_, "lib/ldc_rt.dso.o"),
                                                    "-lphobos2-ldc-shared", "-ldruntime-ldc-shared"});
  } else {
    base::append(line.library_flags,
                 actions::Words{"-lphobos2-ldc", "-ldruntime-ldc", "-lz", "-ldl", "-lpthread", "-lm"});
  }
}

}  // namespace rules
