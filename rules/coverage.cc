#include "rules/coverage.h"

#include "actions/coverage/coverage.h"
#include "actions/paths.h"

namespace rules {
namespace {

engine::ActionId add(engine::Action action, const std::string& label, const Context& context) {
  action.name = "coverage " + label;
  action.label = label;
  return context.steps.add(std::move(action), {.foreign = true});
}

std::vector<engine::Produced> counts_of(const Linked& test, const Context& context) {
  std::vector<engine::Produced> files;
  if (!test.run) return files;
  const auto tree = context.engine().tree({*test.run});
  for (const cache::TreeEntry& entry : tree->entries()) {
    if (entry.size > 0) files.push_back({*test.run, 0, entry.path});
  }
  return files;
}

std::vector<engine::ActionId> llvm_reports(const std::vector<Linked>& programs, const Context& context) {
  std::vector<engine::Produced> counts;
  std::vector<engine::Input::Content> binaries;
  for (const Linked& program : programs) {
    base::append(counts, counts_of(program, context));
    binaries.push_back(program.binary.content);
  }
  if (counts.empty()) return {};
  const engine::ActionId merged =
      add(actions::merge_counts_action(context.toolchain, counts), "the counts", context);
  return {add(actions::llvm_report_action(context.toolchain, {merged}, binaries), "the report", context)};
}

std::vector<engine::ActionId> gcov_reports(const std::vector<Linked>& programs, const Context& context) {
  base::TextMap<engine::Produced> notes;
  for (const Linked& program : programs) {
    for (const Component* part : program.parts) {
      for (size_t i = 0; i < part->units.size(); ++i) {
        const Unit& unit = part->units[i];
        notes[actions::counts_name(unit.source.path(), part->flag_sets[unit.flags])] = {
            std::get<engine::Produced>(part->objects[i].content).action, 1};
      }
    }
  }
  std::vector<engine::ActionId> reports;
  for (const Linked& test : programs) {
    std::vector<engine::Input> files;
    for (const engine::Produced& counts : counts_of(test, context)) {
      const std::string_view name = base::basename(counts.inner);
      const auto unit = notes.find(name.substr(0, name.find('.')));
      if (unit != notes.end())
        files.insert(files.end(), {{unit->first + ".gcda", counts}, {unit->first + ".gcno", unit->second}});
    }
    if (!files.empty())
      reports.push_back(
          add(actions::gcov_report_action(context.toolchain, files), test.binary.path, context));
  }
  return reports;
}

}  // namespace

CoverageSummary measure_coverage(const std::vector<Linked>& programs, const Context& context) {
  engine::Engine& engine = context.engine();
  const std::vector<engine::ActionId> reports = context.toolchain.compiler(false).is_clang
                                                    ? llvm_reports(programs, context)
                                                    : gcov_reports(programs, context);
  engine.require(reports);
  actions::Coverage all;
  for (const engine::ActionId report : reports) actions::add_report(engine.read({report}), all);

  CoverageSummary summary{base::join(context.folder, "lcov.info")};
  actions::Coverage own;
  for (auto& [path, file] : all) {
    // What the user keeps has a name outside out/. A library from a tree is the package's own code too.
    const std::string shown = context.steps.as_shown(path);
    const bool is_roots_tree =
        base::below(base::join(actions::trees_folder, programs.front().parts.back()->package().name()), path)
            .has_value();
    if (shown.starts_with('/') || (base::below(actions::out_folder, shown) && !is_roots_tree)) continue;
    summary.lines += file.lines.size();
    summary.covered += std::ranges::count_if(file.lines, [](const auto& line) { return line.second > 0; });
    own[shown] = std::move(file);
  }
  engine.publisher().text(summary.path, actions::write_lcov(own));
  return summary;
}

}  // namespace rules
