#include "scripts/scripts.h"

#include <algorithm>

namespace tenon::test {

std::string script_of(std::string_view body, std::string_view before) {
  return std::string{before} + "\ndef build(ctx):\n" + std::string{body} + "\n";
}

void script(const Project& project, std::string_view body, std::string_view before) {
  project.write("build.star", script_of(body, before));
}

std::string script_line(const Project& project, std::string_view text) {
  std::string before = project.read("build.star");
  before.erase(before.find(text));
  return "build.star:" + std::to_string(1 + std::ranges::count(before, '\n'));
}

void print_generated(const Project& project, std::string_view expression, const std::string& header) {
  project.manifest("[bin.app]\nsources = ['main.c']\ninclude = ['@gen']");
  project.write("main.c", program_printing(expression, "#include \"" + header + "\""));
}

void write_generator(const Project& project, const Path& package) {
  project.write(package / "tools/define.c", R"(#include <stdio.h>
int main(int argc, char** argv) {
  FILE* from = argc > 2 ? fopen(argv[1], "r") : stdin;
  FILE* to = argc > 2 ? fopen(argv[2], "w") : stdout;
  int number = 0;
  if (!from || !to || fscanf(from, "%d", &number) != 1) {
    fputs("define: no number\n", stderr);
    return 1;
  }
  fprintf(to, "#define NUMBER %d\n", number);
  return 0;
}
)");
}

void write_executable(const Project& project, const Path& file, std::string_view content) {
  project.write(file, content);
  std::filesystem::permissions(project.path(file), std::filesystem::perms{0755});
}

}  // namespace tenon::test
