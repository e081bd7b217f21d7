#include "actions/coverage/coverage.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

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

void add_gcov_line(std::string_view line, Coverage& coverage) {
  const nlohmann::json unit = nlohmann::json::parse(line);
  for (const nlohmann::json& file : unit.at("files")) {
    FileCoverage& counts = file_of(coverage, file.at("file").get<std::string>());
    for (const nlohmann::json& entry : file.at("lines"))
      counts.lines[entry.at("line_number")] += entry.at("count").get<uint64_t>();
    for (const nlohmann::json& entry : file.at("functions")) {
      counts.functions[{entry.at("start_line").get<uint32_t>(), entry.at("name").get<std::string>()}] +=
          entry.at("execution_count").get<uint64_t>();
    }
  }
}

}  // namespace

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
  engine::Action action = tool_action(toolchain, "gcov", {"--json-format", "--stdout"});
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
    if (line.starts_with("FN:")) function_lines[second] = first;
    if (line.starts_with("FNDA:")) file->functions[{function_lines[second], second}] += first;
  }
}

std::string write_lcov(const Coverage& coverage) {
  const auto hit = [](const auto& counts) {
    return std::ranges::count_if(counts, [](const auto& entry) { return entry.second > 0; });
  };
  std::string text;
  for (const auto& [path, file] : coverage) {
    text += "SF:" + path + "\n";
    for (const auto& [function, count] : file.functions)
      text += fmt::format("FN:{},{}\n", function.first, function.second);
    for (const auto& [function, count] : file.functions)
      text += fmt::format("FNDA:{},{}\n", count, function.second);
    text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), hit(file.functions));
    for (const auto& [line, count] : file.lines) text += fmt::format("DA:{},{}\n", line, count);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(), hit(file.lines));
  }
  return text;
}

}  // namespace actions
