#include "actions/coverage/coverage.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/response_file.h"
#include "base/filesystem.h"

namespace actions {
namespace {

engine::Action tool_action(Toolchain& toolchain, const std::string& name, const Words& arguments) {
  const std::string program = toolchain.companion(name, false);
  if (program.empty()) {
    throw base::Error(
        "ENV0002", fmt::format("coverage needs '{}', which is neither beside the compiler nor on PATH", name),
        "install it, or build with `--toolchain zig`");
  }
  engine::ViewSpec view = toolchain.mounts(false, {});
  view.push_back({std::string(inputs_folder), engine::InputFolder{}});
  engine::Action action{.kind = kind("coverage"),
                        .arguments = {program},
                        .output = output_path("report"),
                        .view = std::make_shared<const engine::ViewSpec>(std::move(view)),
                        .outputs = {{"report"}}};
  base::append(action.arguments, arguments);
  return action;
}

std::string add_input(engine::Action& action, engine::Input::Content content) {
  return action.inputs
      .emplace_back(fmt::format("{}/{}", inputs_folder, action.inputs.size()), std::move(content))
      .path;
}

FileCoverage& file_of(Coverage& coverage, std::string_view path) {
  return coverage[base::normal_path(base::below("/proc/self/cwd", path).value_or(path))];
}

// gcov has two branches for each call that may throw, which no condition in the source stands for.
void add_gcov_branches(const nlohmann::json& line, FileCoverage& counts) {
  std::vector<uint64_t> taken;
  bool falls_through = false;
  for (const nlohmann::json& branch : line.at("branches")) {
    if (!branch.at("throw").get<bool>()) {
      taken.push_back(branch.at("count").get<uint64_t>());
    } else if (falls_through) {
      taken.pop_back();
    }
    falls_through = branch.at("fallthrough").get<bool>() && !branch.at("throw").get<bool>();
  }
  for (uint32_t number = 0; number < taken.size(); ++number)
    counts.branches[{line.at("line_number").get<uint32_t>(), 0, number}] += taken[number];
}

// "LINE,BLOCK,NUMBER,COUNT", with a dash for the count if the block never ran.
void add_lcov_branch(std::string_view record, FileCoverage& counts) {
  const Words fields = base::split(record, ",");
  const auto field = [&](size_t i) { return std::strtoull(fields.at(i).c_str(), nullptr, 10); };
  counts.branches[{static_cast<uint32_t>(field(0)), static_cast<uint32_t>(field(1)),
                   static_cast<uint32_t>(field(2))}] += field(3);
}

std::string lcov_branches(const FileCoverage& file) {
  std::set<std::pair<uint32_t, uint32_t>> reached;
  for (const auto& [branch, count] : file.branches) {
    if (count > 0) reached.emplace(branch.line, branch.block);
  }
  std::string text;
  for (const auto& [branch, count] : file.branches) {
    text += fmt::format("BRDA:{},{},{},{}\n", branch.line, branch.block, branch.number,
                        reached.contains({branch.line, branch.block}) ? std::to_string(count) : "-");
  }
  return text;
}

void add_gcov_line(std::string_view line, Coverage& coverage) {
  const nlohmann::json unit = nlohmann::json::parse(line);
  for (const nlohmann::json& file : unit.at("files")) {
    FileCoverage& counts = file_of(coverage, file.at("file").get<std::string>());
    for (const nlohmann::json& entry : file.at("lines")) {
      counts.lines[entry.at("line_number")] += entry.at("count").get<uint64_t>();
      add_gcov_branches(entry, counts);
    }
    for (const nlohmann::json& entry : file.at("functions")) {
      counts.functions[{entry.at("start_line").get<uint32_t>(), entry.at("name").get<std::string>()}] +=
          entry.at("execution_count").get<uint64_t>();
    }
  }
}

}  // namespace

void FileCoverage::add(const FileCoverage& more) {
  for (const auto& [line, count] : more.lines) lines[line] += count;
  for (const auto& [function, count] : more.functions) functions[function] += count;
  for (const auto& [branch, count] : more.branches) branches[branch] += count;
}

void Totals::add(const FileCoverage& file) {
  for (const auto& [line, count] : file.lines) lines.add(count);
  for (const auto& [function, count] : file.functions) functions.add(count);
  for (const auto& [branch, count] : file.branches) branches.add(count);
}

Totals totals_of(const Coverage& coverage) {
  Totals totals;
  for (const auto& [path, file] : coverage) totals.add(file);
  return totals;
}

engine::Action merge_counts_action(Toolchain& toolchain, const std::vector<engine::Produced>& counts) {
  engine::Action action =
      tool_action(toolchain, "llvm-profdata", {"merge", "-sparse", "-o", std::string(output_path("report"))});
  action.output.clear();
  for (const engine::Produced& file : counts) action.arguments.push_back(add_input(action, file));
  return action;
}

engine::Action llvm_report_action(Toolchain& toolchain, const engine::Produced& merged,
                                  const std::vector<engine::Input::Content>& binaries) {
  engine::Action action = tool_action(toolchain, "llvm-cov", {"export", "-format=lcov"});
  action.arguments.push_back("-instr-profile=" + add_input(action, merged));
  for (const engine::Input::Content& binary : binaries)
    action.arguments.push_back("-object=" + add_input(action, binary));
  return action;
}

engine::Action gcov_report_action(Toolchain& toolchain, std::vector<engine::Input> files) {
  engine::Action action =
      tool_action(toolchain, "gcov", {"--json-format", "--branch-probabilities", "--stdout"});
  action.inputs = std::move(files);
  Words counts;
  for (engine::Input& file : action.inputs) {
    file.path = base::join(inputs_folder, file.path);
    if (file.path.ends_with(".gcda")) counts.push_back(file.path);
  }
  add_arguments(action, counts, base::join(inputs_folder, "files.rsp"));
  return action;
}

void add_report(std::string_view report, Coverage& coverage) {
  FileCoverage* file = nullptr;
  std::map<std::string, uint32_t> function_lines;
  while (!report.empty()) {
    const std::string_view line = base::pop_line(report);
    if (line.starts_with('{')) add_gcov_line(line, coverage);
    if (line.starts_with("SF:")) file = &file_of(coverage, line.substr(3));
    const size_t comma = line.find(',');
    if (file == nullptr || comma == std::string_view::npos) continue;
    const uint64_t first = std::strtoull(&line[line.find(':') + 1], nullptr, 10);
    const std::string second(line.substr(comma + 1));
    if (line.starts_with("DA:")) file->lines[first] += std::stoull(second);
    if (line.starts_with("BRDA:")) add_lcov_branch(line.substr(line.find(':') + 1), *file);
    if (line.starts_with("FN:")) function_lines[second] = first;
    if (line.starts_with("FNDA:")) file->functions[{function_lines[second], second}] += first;
  }
}

std::string write_lcov(const Coverage& coverage) {
  std::string text;
  for (const auto& [path, file] : coverage) {
    Totals totals;
    totals.add(file);
    text += "SF:" + path + "\n";
    for (const auto& [function, count] : file.functions)
      text += fmt::format("FN:{},{}\n", function.first, function.second);
    for (const auto& [function, count] : file.functions)
      text += fmt::format("FNDA:{},{}\n", count, function.second);
    text += fmt::format("FNF:{}\nFNH:{}\n", totals.functions.all, totals.functions.hit);
    text += lcov_branches(file) + fmt::format("BRF:{}\nBRH:{}\n", totals.branches.all, totals.branches.hit);
    for (const auto& [line, count] : file.lines) text += fmt::format("DA:{},{}\n", line, count);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", totals.lines.all, totals.lines.hit);
  }
  return text;
}

}  // namespace actions
