#include "rules/test_run.h"

#include <fmt/core.h>

#include <cmath>

#include "actions/test/test.h"
#include "project/outputs/output_names.h"
#include "project/started_programs.h"
#include "rules/analysis.h"
#include "rules/link/link.h"
#include "rules/link/program.h"

namespace rules {
namespace {

class TestLowering {
 public:
  TestLowering(const Target& test, const Context& context)
      : test_(test), keys_(test.keys), context_(context), files_(context.analysis.files_of(test).get()) {}

  TestRun lower() && {
    const project::TestOptions& options = context_.request.tests;
    run_.is_bench = test_.is(ProgramKind::Bench);
    if (!test_.is_command()) add_program(test_);
    for (const auto& [name, program] : test_.started) add_program(*program);
    if (!programs_.empty())
      run_.runner =
          actions::find_runner(context_.platform, context_.request.runner, context_.engine().reads());
    add_data();
    add_command();
    for (const Text& argument : keys_.args) run_.arguments.push_back(spelt(argument.value));
    base::append(run_.arguments, options.arguments);
    for (const auto& [name, value] : keys_.env) run_.environment[name] = spelt(value);

    const double default_timeout = run_.is_bench ? 0 : 600;
    run_.timeout =
        std::chrono::milliseconds(std::llround(std::ceil(keys_.timeout.value_or(default_timeout) * 1000)));
    run_.instrumentation = context_.profile.compile.instrumentation;
    run_.needs_only_libc = context_.toolchain.is_bundled() && !needs_.sees_host && !test_.is_command();
    run_.host_folders = needs_.host_folders;
    run_.confined = keys_.sandbox.value_or(true);
    run_.retries = keys_.retries.value_or(0);
    run_.repeat = options.repeat;
    run_.reruns = options.passes_over_cache();
    run_.captures = options.captures;

    const std::string place = run_.place =
        base::join(base::join(context_.folder, folder_of(test_)), file_of(test_));

    engine::Action action = actions::test_action(context_.toolchain, context_.host, std::move(run_));
    action.name = "run " + place;
    action.label = context_.targets.label_of(test_);
    const engine::ActionId id = context_.registry.add(
        std::move(action),
        {.maker = test_.maker(), .test = actions::TestName{test_.package().name(), test_.name.value}});
    return {&test_, id, std::move(programs_), values_of(keys_.tags)};
  }

 private:
  size_t index_of(const Target& program) const {
    return std::ranges::find_if(programs_, [&](const Linked* each) { return &each->target() == &program; }) -
           programs_.begin();
  }

  void add_program(const Target& program) {
    if (index_of(program) < programs_.size()) return;
    const Linked& linked = *programs_.emplace_back(&context_.analysis.program(program).get());
    run_.programs.push_back(linked.binary);
    for (const Neighbour& neighbour : neighbours_of(linked, context_)) {
      const std::string path = base::join(base::parent(linked.binary.path), neighbour.name);
      if (std::ranges::count(run_.neighbours, path, &engine::Input::path) == 0)
        run_.neighbours.push_back({path, neighbour.copy.content});
    }
    add_link_needs(linked.parts, needs_, context_);
    for (const Target* plugin : program.siblings->programs_of(ProgramKind::Plugin))
      add_link_needs(context_.analysis.program(*plugin).get().parts, needs_, context_);
  }

  std::string spelt(const std::string& word) const {
    return project::with_programs(word, test_, [&](const Target& program) {
      return actions::program_word(run_.programs.at(index_of(program)), run_.runner);
    });
  }

  void add_file(const RootedPath& file, const base::Span& span) {
    const auto [other, added] = data_.emplace(file.inner, file);
    if (added) run_.data.push_back({file.inner, PackageFiles::content(file)});
    if (other->second.root == file.root) return;
    throw base::Error("PKG0002",
                      fmt::format("'{}' and '{}' would have the same place in the working folder",
                                  other->second.label(), file.label()),
                      "keep one of them", span);
  }

  void add_data() {
    for (const Text& pattern : keys_.data) {
      if (const Target* program = project::program_in_data(pattern, test_)) {
        run_.linked_programs.push_back(index_of(*program));
        continue;
      }
      for (const RootedPath& file : files_.glob(pattern, PackageFiles::Names::All))
        add_file(file, pattern.span);
    }
  }

  // A word of a command may be anything, and most are no path.
  std::optional<RootedPath> file_named(const std::string& word) const {
    constexpr size_t longest_name = 255;
    const std::string_view tree = project::tree_named_by(word);
    const auto root = files_.roots().find(tree);
    const auto inner =
        base::RelativePath::parse(tree.empty() ? word : word.substr(std::min(tree.size() + 2, word.size())));
    if (root == files_.roots().end() || !root->second->tree || !inner || word.size() > longest_name ||
        root->second->tree->find(inner->str()).type != base::FileType::File)
      return std::nullopt;
    return RootedPath{root->second.get(), inner->str()};
  }

  std::string program_on_path(const Text& word) const {
    if (base::contains(word.value, "/") && !word.value.starts_with('/'))
      files_.file(word);  // which says why it is missing
    if (std::optional<std::string> found = actions::find_program(word.value, context_.engine().reads()))
      return *found;
    throw base::Error(
        "ENV0006",
        fmt::format("[{}] needs the program '{}', which this machine lacks", test_.table(), word.value),
        base::contains(word.value, " ")
            ? "give each word its own item, as in command = [\"sh\", \"check.sh\"]"
            : "install it, or put it on PATH; a program of the package is written \"@bin/NAME\"",
        word.span);
  }

  void add_command() {
    for (const Text& word : keys_.command) {
      std::string text = spelt(word.value);
      if (const std::optional<RootedPath> file = text == word.value ? file_named(text) : std::nullopt) {
        add_file(*file, word.span);
        if (run_.command.empty() || text.starts_with('@')) text = file->inner;
      } else if (run_.command.empty() && text == word.value) {
        text = program_on_path(word);
      }
      run_.command.push_back(std::move(text));
    }
  }

  const Target& test_;
  const Native& keys_;
  const Context& context_;
  const PackageFiles& files_;
  actions::TestRun run_;
  actions::LinkLine needs_;
  std::vector<const Linked*> programs_;
  base::TextMap<RootedPath> data_;
};

}  // namespace

TestRun add_test_run(const Target& test, const Context& context) {
  return TestLowering(test, context).lower();
}

}  // namespace rules
