#include "rules/coverage.h"

#include "actions/coverage/html.h"
#include "actions/paths.h"
#include "base/filesystem.h"
#include "rules/analysis.h"
#include "rules/link/shared_library.h"

namespace rules {
namespace {

engine::ActionId add(engine::Action action, const std::string& label, const Context& context) {
  action.name = "coverage " + label;
  action.label = label;
  return context.registry.add(std::move(action), {.is_third_party = true});
}

std::vector<engine::Produced> counts_of(const TestRun& test, const Context& context) {
  std::vector<engine::Produced> files;
  const auto tree = context.engine().tree({test.action});
  for (const cache::TreeEntry& entry : tree->entries()) {
    if (entry.size > 0) files.push_back({test.action, 0, entry.path});
  }
  return files;
}

std::vector<engine::ActionId> llvm_reports(const std::vector<TestRun>& tests, const Context& context) {
  std::vector<engine::Produced> counts;
  std::vector<engine::Input::Content> binaries;
  std::set<engine::ActionId> links;
  const auto add_binary = [&](engine::ActionId link) {
    if (links.insert(link).second) binaries.emplace_back(engine::Produced{link});
  };
  for (const TestRun& test : tests) {
    base::append(counts, counts_of(test, context));
    std::ranges::for_each(test.foreign_links, add_binary);
    for (const Linked* program : test.programs) {
      add_binary(program->made.action);
      for (const BuiltDylib* dylib : built_dylibs_of(program->parts)) {
        if (dylib->name != actions::shared_cxx_runtime) add_binary(dylib->binary.action);
      }
    }
  }
  if (counts.empty()) return {};
  const engine::ActionId merged =
      add(actions::merge_counts_action(context.toolchain, counts), "the counts", context);
  return {add(actions::llvm_report_action(context.toolchain, {merged}, binaries), "the report", context)};
}

std::vector<engine::ActionId> gcov_reports(const std::vector<TestRun>& tests, const Context& context) {
  base::TextMap<engine::Produced> notes;
  Targets programs;
  for (const TestRun& test : tests) {
    for (const Linked* program : test.programs) programs.push_back(&program->target());
    notes.insert(test.foreign_notes.begin(), test.foreign_notes.end());
  }
  for (const Target* target : project::link_order(programs)) {
    const LinkPart& part = context.analysis.link_info(*target).get();
    for (const Object& object : part->objects) {
      if (!object.counts_name.empty())
        notes[object.counts_name] = {std::get<engine::Produced>(object.file.content).action, 1};
    }
    // Those of a library's own build.
    for (const auto& [path, file] : std::get<engine::AssembledTree>(part->files.gen().source).files) {
      const std::string_view name = base::basename(path);
      if (name.ends_with(".gcno")) notes[std::string(name.substr(0, name.find('.')))] = file;
    }
  }
  std::vector<engine::ActionId> reports;
  for (const TestRun& test : tests) {
    std::vector<engine::Input> files;
    for (const engine::Produced& counts : counts_of(test, context)) {
      const std::string_view name = base::basename(counts.inner);
      const auto unit = notes.find(name.substr(0, name.find('.')));
      if (unit != notes.end())
        files.insert(files.end(), {{unit->first + ".gcda", counts}, {unit->first + ".gcno", unit->second}});
    }
    if (!files.empty())
      reports.push_back(add(actions::gcov_report_action(context.toolchain, files),
                            context.engine().graph().action(test.action).name, context));
  }
  return reports;
}

// The files that are the user's own, each under one name, however many ways lead to it.
actions::Coverage own_files(const actions::Coverage& all, const Context& context) {
  const auto is_in_own_tree = [&](const std::string& path) {
    return std::ranges::any_of(context.targets.packages().members, [&](const Package* member) {
      return base::below(base::join(actions::trees_folder, member->name()), path).has_value();
    });
  };
  const std::string& folder = context.engine().root();
  base::TextMap<std::string> names;  // by real path
  actions::Coverage own;
  for (const auto& [path, counts] : all) {
    // What the user keeps has a name outside out/. A library from a tree is the package's own code too.
    const std::string shown = base::normal_path(context.registry.as_shown(path));
    const bool is_in_out = base::below(actions::out_folder, shown).has_value();
    if (shown.starts_with('/') || (is_in_out && !is_in_own_tree(path))) continue;
    const std::string real = base::real_path(base::join(folder, shown)).value_or(shown);
    const std::string name(is_in_out ? std::string_view(shown) : base::below(folder, real).value_or(shown));
    own[names.emplace(real, name).first->second].add(counts);
  }
  return own;
}

}  // namespace

CoverageReport measure_coverage(const std::vector<TestRun>& tests, const Context& context) {
  engine::Engine& engine = context.engine();
  const std::vector<engine::ActionId> reports = context.toolchain.compiler(false).is_clang
                                                    ? llvm_reports(tests, context)
                                                    : gcov_reports(tests, context);
  engine.require({reports.begin(), reports.end()});
  actions::Coverage all;
  for (const engine::ActionId report : reports) actions::add_report(engine.read({report}), all);

  const actions::Coverage own = own_files(all, context);
  const auto read_source = [&](const std::string& path) {
    return engine.reads().text(engine.folders().on_disk(path));
  };
  return {.path = base::join(context.folder, "lcov.info"),
          .lcov = actions::write_lcov(own),
          .html_path = base::join(context.folder, "coverage.html"),
          .html = actions::write_html(own, context.targets.packages().top().name(), read_source),
          .totals = actions::totals_of(own)};
}

}  // namespace rules
