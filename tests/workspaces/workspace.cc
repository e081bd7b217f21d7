#include "workspaces/workspace.h"

#include <algorithm>

namespace tenon::test {

void write_function(const Project& project, const Path& folder, const std::string& name,
                    const std::string& value, const Words& includes) {
  std::string source;
  for (const std::string& other : includes) {
    source += "#include \"" + other + ".h\"\n";
  }
  project.write(folder / name / (name + ".h"), "int " + name + "(void);\n");
  project.write(folder / name / (name + ".c"), source + "int " + name + "(void) { return " + value + "; }\n");
}

std::string keys_of(const std::string& name) {
  return "sources = ['" + name + "/*.c']\ninclude = ['" + name + "']\n";
}

Workspace::Workspace() {
  for (const Path& file : files_below(project_.root())) {
    std::filesystem::remove(file);
  }
  top();
  const std::string unit = "[test.unit]\nsources = ['test.c']\n";
  member("libs/base", unit + "[native]\n" + keys_of("base"));
  write_function(project_, "libs/base", "base", "40");
  project_.write("libs/base/test.c", "#include \"base.h\"\nint main(void) { return base() == 0; }\n");
  member("libs/net", "[dependencies]\nbase = { workspace = true }\n" + unit + "[native]\n" + keys_of("net"));
  write_function(project_, "libs/net", "net", "base() + 2", {"base"});
  project_.write("libs/net/test.c", "#include \"net.h\"\nint main(void) { return net() == 0; }\n");
  member("apps/app", "[dependencies]\nnet = { path = '../../libs/net' }\n[bin.app]\nsources = ['main.c']\n");
  project_.write("apps/app/main.c", program_printing("net()", "#include \"net.h\""));
}

void Workspace::top(std::string_view tables) {
  project_.write("tenon.toml",
                 "[workspace]\nmembers = ['libs/*', 'apps/*']\n[workspace.dependencies]\nbase = { path = "
                 "'libs/base' }\n" +
                     std::string{tables});
}

void Workspace::member(const Path& folder, std::string_view tables) {
  project_.write(folder / "tenon.toml",
                 "[package]\nname = '" + folder.filename().string() + "'\n" + std::string{tables} + "\n");
}

void Workspace::extend(const Path& folder, std::string_view tables) {
  project_.write(folder / "tenon.toml", project_.read(folder / "tenon.toml") + std::string{tables} + "\n");
}

Result Workspace::in(const Path& folder, const std::string& verb, Words words) {
  Command command = project_.command_for(verb, std::move(words));
  command.folder = project_.path(folder);
  return run(command);
}

Words Workspace::tests_run(const Report& report) {
  Words names;
  for (const Record& test : report.all("test")) {
    if (test["cached"] == "false") {
      names.push_back(test["package"] + ":" + test["name"]);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace tenon::test
