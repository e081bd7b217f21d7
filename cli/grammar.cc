#include "cli/grammar.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <sstream>

#include "actions/bind/program/languages.h"
#include "base/installation.h"

namespace cli {
namespace {

class Grammar {
 public:
  Grammar(CLI::App& app, Options& options) : app_(app), options_(options) {}

  void add_commands() {
    CLI::App* init =
        add(&app_, "init", "Start a package in this folder", "tenon init\ntenon init --cxx --lib -C parser");
    init->add_flag("--lib", options_.library, "A library with a test, not a program");
    init->add_flag("--cxx", options_.cxx, "In C++, not in C");
    add_library_choice(add_build(
        "build", project::Goal::Build, "Build into out/PROFILE/TRIPLE/",
        "Programs or libraries to build; by default, every [bin] and library",
        "tenon build\ntenon build -p net --features tls\ntenon build server --release\ntenon build --target "
        "x86_64-windows-gnu\ntenon build --lib --shared"));
    add_build("run", project::Goal::Run, "Build a program and run it",
              "The [bin] to run, if there are several",
              "tenon run\ntenon run server --release -- --port 8080");
    add_build("debug", project::Goal::Run, "Build a program or a test, and start gdb on it",
              "The program, test or bench, if there are several",
              "tenon debug\ntenon debug parser -- -ex run\ntenon debug server -- --args --port 8080");
    add_build("check", project::Goal::Check, "Run clang-tidy on your own sources",
              "Programs, tests or libraries to check; by default, all",
              "tenon check\nCLANG_TIDY=clang-tidy-19 tenon check -p net");
    CLI::App* test = add_build("test", project::Goal::Test, "Build programs and tests, and run the tests",
                               "Tests to run, by name or pattern; by default, all",
                               "tenon test\ntenon test parser -v\ntenon test 'net:*' --skip-tag slow\n"
                               "tenon test unit -- --gtest_filter='Lexer.*'");
    add_test_options(test);
    test->add_flag("--list", options_.lists_tests, "Print the tests' names, and run none");
    add_build("bench", project::Goal::Bench, "Build benches and run them one at a time",
              "Benches to run; by default, all", "tenon bench --release");
    add_watch();
    CLI::App* install =
        add_build("install", project::Goal::Install, "Build, by default for release, and copy to a prefix",
                  "Programs to install; by default, every [bin]",
                  "tenon install --prefix ~/.local\nDESTDIR=stage tenon install --prefix /usr");
    install->add_option("--prefix", options_.prefix, "Where bin/, lib/ and include/ go")
        ->type_name("DIR")
        ->required();
    install->add_flag("--static", options_.only_static, "Leave out the shared library");
    add_build("dist", project::Goal::Install,
              "Build, by default for release, and write archives to out/dist/",
              "Programs to ship; by default, every [bin]",
              "tenon dist\ntenon dist --target x86_64-linux-musl --target x86_64-windows-gnu")
        ->add_flag("--static", options_.only_static, "Leave out the shared library");
    add_source_commands();
    add_bindgen();
    add_audit_commands();
    add_out(add(&app_, "clean", "Remove the project's outputs; the cache stays", "tenon clean"));
    CLI::App* cache = app_.add_subcommand("cache", "Measure, shrink or check the cache")
                          ->group("Commands")
                          ->require_subcommand(1);
    cache->footer("Examples:\n  tenon cache stats\n  tenon cache gc --limit 2G");
    add(cache, "stats", "Say where the cache is and how much it holds", "tenon cache stats --json");
    add(cache, "gc", "Remove what was least recently used",
        "tenon cache gc --limit 2G\ntenon cache gc --limit 0")
        ->add_option("--limit", options_.word, "What to keep at most; by default, TENON_CACHE_LIMIT")
        ->type_name("SIZE");
    add(cache, "verify", "Hash every entry and remove the damaged ones", "tenon cache verify");
    add(&app_, "star", "Evaluate one Starlark file, to try things out", "tenon star try.star")
        ->add_option("FILE", options_.word, "The file")
        ->required()
        ->type_name("");
    add_remote(add(&app_, "doctor", "Say what this machine allows, and what to change",
                   "tenon doctor\ntenon doctor --remote-cache https://cache.example.org"));
    add_reference_commands();
  }

 private:
  template <class Value>
  static CLI::Option* add_choice(CLI::App* command, const std::string& name, Value& value,
                                 const std::string& help,
                                 const std::vector<std::pair<std::string, Value>>& choices) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& [word, meaning] : choices) words.push_back(word);
    const auto choose = [&value, choices, name, words](const std::string& given) {
      const auto found = std::ranges::find(words, given);
      if (found == words.end())
        throw base::Error("CLI0001", name + " cannot be '" + given + "'",
                          "use one of: " + base::join_words(words, ", "));
      value = choices[found - words.begin()].second;
    };
    return command->add_option_function<std::string>(name, choose, help)
        ->type_name(base::join_words(words, "|"));
  }

  CLI::App* add(CLI::App* parent, const std::string& name, const std::string& description,
                const std::string& examples) {
    CLI::App* command = parent->add_subcommand(name, description)->group("Commands");
    command->footer("Examples:\n  " + base::replace_all(examples, "\n", "\n  "));
    command->option_defaults()->take_last();
    command->add_option("-C", options_.folder, "Work as if started in this folder")->type_name("DIR");
    command->add_flag("-v,--verbose", options_.verbose, "Show commands, and all that they print");
    command->add_flag("--json", options_.json, "Print one JSON object a line on standard output");
    add_choice(command, "--color", options_.colour, "When to use colour",
               {{"auto", Colour::Auto}, {"always", Colour::Always}, {"never", Colour::Never}});
    return command;
  }

  CLI::App* add_out(CLI::App* command) {
    const auto choose = [&out = options_.out](const std::string& folder) { out = folder; };
    command
        ->add_option_function<std::string>("--out", choose,
                                           "Tenon's folder, in place of out/; or set TENON_OUT_DIR")
        ->type_name("DIR");
    return command;
  }

  // For the commands that may run steps.
  CLI::App* add_running(const std::string& name, const std::string& description, const std::string& examples,
                        CLI::App* parent = nullptr) {
    using sandbox::Backend;
    CLI::App* command = add_out(add(parent != nullptr ? parent : &app_, name, description, examples));
    project::FetchOptions& fetch = options_.request.fetch;
    command->add_flag("--offline", fetch.offline, "Use no network: take sources from the cache");
    command->add_option("--distdir", fetch.distdir, "Look for archives in this folder before the network")
        ->type_name("DIR");
    if (name != "add" && name != "remove" && name != "update") {
      command->add_flag("--locked", fetch.locked, "Fail if tenon.lock would have to change");
    }
    add_choice(command, "--sandbox", options_.backend, "How steps are confined",
               {{"auto", std::nullopt},
                {"namespaces", Backend::Namespaces},
                {"landlock", Backend::Landlock},
                {"none", Backend::None}});
    command->add_option("-j,--jobs", options_.jobs, "Steps at once; by default, one for each processor")
        ->check(CLI::Range(1U, 4096U).description(""))
        ->type_name("N");
    return command;
  }

  CLI::App* add_edit(const std::string& name, const std::string& description, const std::string& examples) {
    CLI::App* command = add_running(name, description, examples);
    command->add_option("NAME", options_.word, "The package or tree")->required()->type_name("");
    CLI::Option* vendor =
        command->add_flag("--vendor", options_.source.vendor, "A source tree, reached as @NAME/");
    CLI::Option* dev = command->add_flag("--dev", options_.source.dev, "A package for tests and benches only")
                           ->excludes(vendor);
    command->add_flag("--build", options_.source.build, "A package for the script's tools")
        ->excludes(vendor, dev);
    add_list(command, "-p,--package", options_.request.packages, "NAME", "Edit this member's manifest");
    return command;
  }

  void add_remote(CLI::App* command) {
    remote::Options& remote = options_.remote;
    const auto text = [&](const std::string& name, std::string& value, const std::string& type,
                          const std::string& help) {
      command->add_option(name, value, help)->type_name(type)->group("Remote");
    };
    text("--remote-cache", remote.cache, "URL", "Take results from this cache: http(s):// or grpc(s)://");
    text("--remote-exec", remote.executor, "URL", "Run steps on this executor: grpc(s)://");
    text("--remote-instance", remote.instance, "NAME", "The instance's name, for gRPC");
    command->add_option("--remote-header", remote.headers, "Send this header; may be given several times")
        ->type_name("K=V")
        ->allow_extra_args(false)
        ->take_all()
        ->group("Remote");
    command->add_flag("--remote-upload", remote.uploads, "Put results in the remote cache")->group("Remote");
    command
        ->add_flag("--remote-replace", remote.replaces,
                   "Run every step again, and upload over what the cache holds")
        ->group("Remote");
    command
        ->add_flag("--remote-require-upload", remote.requires_uploads,
                   "Upload, and fail if the cache does not take every result")
        ->group("Remote");
    command->add_option("--remote-jobs", remote.jobs, "Steps on the executor at once (16)")
        ->check(CLI::Range(1U, 1024U).description(""))
        ->type_name("N")
        ->group("Remote");
  }

  void add_targets(CLI::App* command) {
    command
        ->add_option("--target", options_.target_names, "The system to build for; may be given several times")
        ->type_name("TRIPLE")
        ->allow_extra_args(false)
        ->take_all();
    command
        ->add_option("--toolchain", options_.toolchain,
                     "The bundled zig (the default), host for $CC and $CXX, or a declared one")
        ->type_name("TOOLCHAIN");
  }

  void add_source_commands() {
    SourceOptions& source = options_.source;
    CLI::App* command = add_edit("add", "Add a dependency or a source tree to the manifest",
                                 "tenon add util --git https://example.org/util --tag v1\n"
                                 "tenon add lua --vendor --url https://example.org/lua-5.4.4.tar.gz\n"
                                 "tenon add gtest --dev --path ../gtest");
    CLI::Option* git = command->add_option("--git", source.git, "A git repository")->type_name("URL");
    CLI::Option* url = command->add_option("--url", source.url, "An archive, whose hash is computed")
                           ->type_name("URL")
                           ->excludes(git);
    command->add_option("--path", source.path, "A folder or an archive")
        ->type_name("PATH")
        ->excludes(git, url);
    command->add_option("--subdir", source.subdir, "The folder to take, within the source")
        ->type_name("PATH");
    command->add_flag("--optional", source.optional, "A dependency only when a feature turns it on");
    add_list(command, "--features", source.features, "A,B", "The dependency's features to turn on");
    add_foreign_choices(command, source.foreign);
    add_list(command, "--uses", source.uses, "A,B", "The other dependencies that such a project may find");
    add_list(command, "--targets", source.targets, "A,B", "Its libraries to link, if not the main one");
    std::vector<CLI::Option*> pins;
    for (const std::string pin : {"tag", "branch", "rev"}) {
      const auto choose = [&source, pin](const std::string& name) {
        source.pin = pin;
        source.revision = name;
      };
      CLI::Option* option = command->add_option_function<std::string>(
          "--" + pin, choose, "With --git: the " + (pin == "rev" ? "commit" : pin));
      for (CLI::Option* other : pins) option->excludes(other);
      pins.push_back(option->type_name("NAME")->needs(git));
    }
    const auto list_submodules = [&source](const std::vector<std::string>& paths) {
      source.submodules = paths;
    };
    CLI::Option* none = command
                            ->add_flag_callback(
                                "--no-submodules", [&source] { source.submodules.emplace(); },
                                "With --git: fetch no submodule")
                            ->needs(git);
    command
        ->add_option_function<std::vector<std::string>>(
            "--submodule", list_submodules, "With --git: fetch only this submodule; may be repeated")
        ->type_name("PATH")
        ->allow_extra_args(false)
        ->take_all()
        ->needs(git)
        ->excludes(none);
    add_edit("remove", "Remove a dependency or a source tree from the manifest", "tenon remove util");
    add_running("update", "Move git sources to where their branches and tags are now",
                "tenon update\ntenon update util")
        ->add_option("NAME", options_.request.names, "Sources to move; by default, all")
        ->take_all()
        ->type_name("");
    add_targets(add_running("fetch", "Bring every source into the cache, and write tenon.lock",
                            "tenon fetch --locked\ntenon fetch --target x86_64-windows-gnu"));
    add_running("vendor", "Write every source as an archive, for builds without a network",
                "tenon vendor sources\ntenon build --offline --distdir sources")
        ->add_option("DIR", options_.word, "The folder for the archives")
        ->required()
        ->type_name("");
  }

  // The options that choose a folder of out/.
  CLI::App* add_folder_choice(CLI::App* command) {
    project::Request& request = options_.request;
    CLI::Option* profile = command->add_option("--profile", request.profile,
                                               "debug, release, asan, tsan, coverage, or your own");
    profile->type_name("PROFILE");
    command
        ->add_flag_callback(
            "--release", [&request] { request.profile = "release"; }, "The same as --profile release")
        ->excludes(profile);
    add_targets(command);
    return command;
  }

  void add_package_choice(CLI::App* command) {
    project::FeatureOptions& features = options_.request.features;
    add_list(command, "-p,--package", options_.request.packages, "NAME",
             "Act on this member of the workspace; may be repeated");
    add_list(command, "--features", features.names, "A,B", "Turn these features on");
    command->add_flag_callback(
        "--no-default-features", [&features] { features.with_defaults = false; },
        "Leave the default features off");
    command->add_flag("--all-features", features.all, "Turn every feature on");
  }

  static void add_definitions(CLI::App* command, std::vector<std::string>& definitions,
                              const std::string& help) {
    const auto take = [&definitions](const std::vector<std::string>& given) {
      for (const std::string& definition : given) {
        if (const size_t equals = definition.find('='); equals == 0 || equals == std::string::npos)
          throw base::Error("CLI0001", "-D cannot be '" + definition + "'", "write -D NAME=VALUE");
      }
      base::append(definitions, given);
    };
    command->add_option_function<std::vector<std::string>>("-D", take, help)
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false)
        ->take_all();
  }

  static void add_foreign_choices(CLI::App* command, project::ForeignOptions& foreign) {
    add_definitions(command, foreign.options, "Set an option of a CMake or Meson project");
    add_list(command, "--system", foreign.system, "NAME",
             "Let such a project find this package of the machine");
    add_choice(command, "--from", foreign.from, "What builds a project that has files for both",
               {{"cmake", project::BuildSystem::CMake}, {"meson", project::BuildSystem::Meson}});
  }

  void add_library_choice(CLI::App* command) {
    command->add_flag("--shared", options_.shared, "With --lib: a shared library")
        ->needs(command->add_flag("--lib", options_.library, "The package's library, for others to link"));
  }

  CLI::App* add_build(const std::string& name, project::Goal goal, const std::string& description,
                      const std::string& names, const std::string& examples, CLI::App* parent = nullptr) {
    project::Request& request = options_.request;
    CLI::App* command = add_running(name, description, examples, parent);
    command->parse_complete_callback([&request, goal] { request.goal = goal; });
    command->add_option("NAME", request.names, names)->take_all()->type_name("");
    add_folder_choice(command);
    add_package_choice(command);
    add_foreign_choices(command, request.foreign);
    command->add_flag("-k,--keep-going", options_.keep_going,
                      "After a failure, go on with what does not need it");
    command->add_option("--trace", options_.trace, "Write the steps' times there, for Perfetto")
        ->type_name("FILE");
    add_remote(command);
    command->add_flag_callback(
        "--skip-link-check", [&request] { request.checks_links = false; },
        "Let a shared library have undefined symbols");
    if (name == "run" || name == "test" || name == "bench") {
      command->add_option("--runner", request.runner, "A command to run the program with")
          ->type_name("COMMAND");
    }
    return command;
  }

  void add_bindgen() {
    CLI::App* command = add_running("bindgen", "Print a C header as a module of another language",
                                    "tenon bindgen include/geo.h --lang python\ntenon bindgen @zlib/zlib.h "
                                    "--lang d --target x86_64-windows-gnu");
    command->add_option("HEADER", options_.word, "A file, or @TREE/PATH")->required()->type_name("");
    std::vector<std::pair<std::string, std::string>> languages;
    for (const actions::BindingLanguage& language : actions::binding_languages)
      languages.emplace_back(language.name, language.name);
    add_choice(command, "--lang", options_.binding.language, "The module's language", languages);
    command->add_option("--module", options_.binding.module, "Its name; by default, the header's")
        ->type_name("NAME");
    command
        ->add_option("--library", options_.binding.library,
                     "What it loads; by default, the package's library")
        ->type_name("NAME");
    add_targets(command);
    add_package_choice(command);
  }

  void add_format(CLI::App* command, const std::vector<std::string>& names) {
    std::vector<std::pair<std::string, std::string>> formats;
    formats.reserve(names.size());
    for (const std::string& name : names) formats.emplace_back(name, name);
    add_choice(command, "--format", options_.audit.format, "The form of the answer", formats);
  }

  void add_audit_commands() {
    AuditOptions& audit = options_.audit;
    CLI::App* command = add_folder_choice(add_out(
        add(&app_, "audit", "Say which bytes are in an output, and where they came from",
            "tenon audit app --release\ntenon audit app --symbol inflate\ntenon audit app --deny host\n"
            "tenon audit out/debug/x86_64-linux-gnu/app --format spdx\ntenon audit --from app.audit.json "
            "bin/app")));
    command->add_option("NAME", options_.word, "A program or a library that was built, or its path")
        ->type_name("");
    add_format(command, {"text", "json", "cyclonedx", "spdx", "provenance", "html"});
    command->add_flag("--all", audit.all, "Also the members that the linker was offered and left");
    CLI::Option* symbol =
        command->add_option("--symbol", audit.symbol, "Say where this symbol came from")->type_name("NAME");
    CLI::Option* file = command->add_option("--file", audit.file, "Say how this file got in")
                            ->type_name("PATH")
                            ->excludes(symbol);
    command->add_option("--diff", audit.diff, "Say what has changed since this `audit --json`")
        ->type_name("OLD.json")
        ->excludes(symbol, file);
    command->add_option("--from", audit.from, "Answer from this saved audit; NAME is then a binary to check")
        ->type_name("FILE");
    command->add_option("--deny", audit.deny, "Fail if such bytes got in; may be given twice")
        ->check(CLI::IsMember({"host", "prebuilt"}).description(""))
        ->type_name("host|prebuilt")
        ->allow_extra_args(false)
        ->take_all();

    add_library_choice(add_build("verify", project::Goal::Build, "Build again without the cache, and compare",
                                 "Programs to verify; by default, every [bin]",
                                 "tenon verify\ntenon verify server --release"));
    add_folder_choice(add_out(add(&app_, "why", "Say what made the steps of the last build run",
                                  "tenon why\ntenon why src/parser.c")))
        ->add_option("PATH", options_.word, "Only the steps for, or because of, this source or output")
        ->type_name("");
    command = add_build("graph", project::Goal::Build, "Print the graph of packages, targets or steps",
                        "With --targets or --actions: only what these programs need",
                        "tenon graph\ntenon graph --users net:client src/url.c\ntenon graph --actions "
                        "--format dot | dot -Tsvg >steps.svg");
    CLI::Option* steps =
        command->add_flag("--actions", audit.actions, "The steps of a build, not the packages");
    CLI::Option* targets =
        command->add_flag("--targets", audit.targets, "The libraries, programs and tests")->excludes(steps);
    command->add_option("--users", audit.users, "The targets that use these targets or files")
        ->type_name("NAME|PATH")
        ->take_all()
        ->excludes(steps, targets);
    add_format(command, {"text", "dot", "json"});
    add_library_choice(command);
  }

  static CLI::Option* add_list(CLI::App* command, const std::string& name, std::vector<std::string>& values,
                               const std::string& type, const std::string& help) {
    return command->add_option(name, values, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->delimiter(',')
        ->take_all();
  }

  void add_test_options(CLI::App* command) {
    project::TestOptions& tests = options_.request.tests;
    add_list(command, "--tag", tests.tags, "TAG", "Only the tests with this tag; may be given several times");
    add_list(command, "--skip-tag", tests.skipped_tags, "TAG", "Leave out the tests with this tag");
    const auto choose_shard = [&tests](const std::string& given) {
      std::istringstream text(given);
      char slash = 0;
      text >> tests.shard >> slash >> tests.shards;
      if (!text || !text.eof() || slash != '/' || base::contains(given, "-") || tests.shard == 0 ||
          tests.shard > tests.shards) {
        throw base::Error("CLI0001", "--shard cannot be '" + given + "'",
                          "write I/N, with I from 1 to N, as in --shard 1/4");
      }
    };
    command->add_option_function<std::string>("--shard", choose_shard, "Run the Ith of N parts of the tests")
        ->type_name("I/N");
    command->add_flag("--rerun", tests.reruns, "Run the tests even if the cache has a pass");
    command->add_option("--repeat", tests.repeat, "Run each test this often, or until it fails")
        ->check(CLI::Range(1U, 1'000'000U).description(""))
        ->type_name("N");
    command->add_flag_callback(
        "--no-capture", [&tests] { tests.captures = false; }, "Show the tests' output as it comes");
    command->add_option("--junit", options_.junit, "Write the outcomes there, as JUnit's XML")
        ->type_name("FILE");
  }

  void add_watch() {
    const std::string programs = "Programs to build; by default, every [bin]";
    CLI::App* watch = add_build("watch", project::Goal::Build, "Build, run or test, and again at each change",
                                programs, "tenon watch\ntenon watch test parser --release");
    add_library_choice(watch);
    add_library_choice(add_build("build", project::Goal::Build, "Build at each change, which is the default",
                                 programs, "tenon watch build server", watch));
    add_build("run", project::Goal::Run, "Start the program again at each change",
              "The [bin] to run, if there are several", "tenon watch run server -- --port 8080", watch);
    add_test_options(add_build("test", project::Goal::Test, "Test at each change",
                               "Tests to run; by default, all", "tenon watch test", watch));
  }

  void add_reference_commands() {
    add(&app_, "explain", "Explain a diagnostic's code", "tenon explain PKG0002\ntenon explain")
        ->add_option("CODE", options_.word, "The code; without one, all are listed")
        ->type_name("");
    add(&app_, "completions", "Print a shell's completions for Tenon",
        "source <(tenon completions bash)\ntenon completions fish | source")
        ->add_option("SHELL", options_.word, "The shell")
        ->required()
        ->type_name("bash|zsh|fish");
    add(&app_, "man", "Print the manual page", "tenon man | man -l -");
    add(&app_, "schema", "Print the JSON Schema of tenon.toml", "tenon schema >tenon.schema.json");
  }

  CLI::App& app_;
  Options& options_;
};

}  // namespace

std::shared_ptr<CLI::App> make_parser(Options& options) {
  auto app = std::make_shared<CLI::App>("Tenon builds C and C++ hermetically, from tenon.toml.", "tenon");
  app->set_version_flag("--version", std::string("tenon ") + base::version());
  app->require_subcommand(0, 1);
  app->get_formatter()->label("Subcommands", "Commands");
  app->get_formatter()->label("SUBCOMMAND", "COMMAND");
  app->footer(
      "Examples:\n  tenon init && tenon run\n  tenon test --release\n  tenon build --help\n\n"
      "TENON_CACHE_DIR moves the cache, and TENON_CACHE_LIMIT bounds it (10G).");
  Grammar(*app, options).add_commands();
  return app;
}

}  // namespace cli
