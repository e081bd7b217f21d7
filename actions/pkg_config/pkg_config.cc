#include "actions/pkg_config/pkg_config.h"

#include "actions/paths.h"

namespace actions {

std::optional<engine::Action> pkg_config_action(engine::Reads& reads, HostFiles host,
                                                const std::string& question, const Words& names) {
  const std::optional<std::string> chosen = reads.variable("PKG_CONFIG");
  std::optional<std::string> program = find_program(chosen.value_or("pkg-config"), reads);
  if (!program && !chosen) program = find_program("pkgconf", reads);
  if (!program) return std::nullopt;
  host.add_program(*program);
  engine::Action action{.kind = "pkg-config",
                        .label = base::join_words(names, " "),
                        .arguments = {*program, question},
                        .environment = {"PATH=/usr/bin:/bin"},
                        .output = output_path("answer"),
                        .outputs = {{"answer"}}};
  base::append(action.arguments, names);
  Words folders;
  for (const std::string variable : {"PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"}) {
    const std::optional<std::string> value = reads.variable(variable);
    if (!value) continue;
    Words named;
    for (const std::string& folder : base::split(*value, ":")) {
      const std::string start =
          folder.starts_with('/') ? "" : reads.variable(engine::folder_variable).value_or("");
      if (const auto real = reads.real_path(base::join(start, folder))) named.push_back(*real);
    }
    action.environment.push_back(variable + "=" + base::join_words(named, ":"));
    base::append(folders, named);
  }
  action.view = std::make_shared<const engine::ViewSpec>(host.system(folders));
  return action;
}

PkgConfigAnswer read_pkg_config_answer(std::string_view text, engine::Reads& reads) {
  PkgConfigAnswer answer;
  for (const std::string& word : base::shell_words(text)) {
    const std::string option = word.starts_with("-I/") || word.starts_with("-L/") ? word.substr(0, 2) : "";
    const std::string path = word.substr(option.size());
    // A relocatable .pc file names its folders through `..`, from one that the step will not see.
    const std::optional<std::string> real = path.starts_with('/') ? reads.real_path(path) : std::nullopt;
    if (!real || is_system_folder(*real) || *real == "/") {
      answer.flags.push_back(word);
      continue;
    }
    const bool is_folder = reads.stamp(*real).type == base::FileType::Folder;
    const std::string folder = is_folder ? *real : std::string(base::parent(*real));
    answer.flags.push_back(option + *real);
    base::append_new(answer.folders, Words{folder});
    if (option == "-L" || !is_folder)
      answer.flags.insert(answer.flags.end(), {"-Xlinker", "-rpath=" + folder});
  }
  return answer;
}

}  // namespace actions
