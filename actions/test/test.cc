#include "actions/test/test.h"

#include "actions/paths.h"

namespace actions {

engine::Action test_action(HostFiles& host, TestRun run) {
  engine::ViewSpec view = host.for_programs();
  view.push_back({std::string(base::parent(run.program.path)), engine::InputFolder{}});
  engine::Action action{.kind = run.is_bench ? "bench" : "test",
                        .arguments = {base::relative_to(output_folder, run.program.path)},
                        .folder = std::string(output_folder),
                        .inputs = std::move(run.data),
                        .view = std::make_shared<const engine::ViewSpec>(std::move(view)),
                        .policy = {.cacheable = !run.is_bench,
                                   .stops_build = false,
                                   .is_program = true,
                                   .unconfined = !run.confined,
                                   .timeout = run.timeout}};
  base::append(action.arguments, run.arguments);
  for (engine::Input& file : action.inputs) file.path = output_path(file.path);
  action.inputs.push_back(std::move(run.program));
  for (const std::string& text : run.confined ? std::vector<std::string>() : base::environment_variables()) {
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      run.environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  for (const auto& [name, value] : run.environment) action.environment.push_back(name + "=" + value);
  return action;
}

}  // namespace actions
