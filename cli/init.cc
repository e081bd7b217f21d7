// init: writes a new package.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/path.h"
#include "cli/commands.h"
#include "project/manifest/keys.h"
#include "project/manifest/parse.h"

namespace cli {
namespace {

// {0} is the package's name, and {1} the same as a C identifier.
struct Template {
  std::string_view path;
  std::string_view text;
};

constexpr Template program_files[] = {
    {"tenon.toml",
     "[package]\nname = \"{0}\"\nversion = \"0.1.0\"\n\n[bin.{0}]\nsources = [\"src/**/*.c\"]\n"},
    {"src/main.c", "#include <stdio.h>\n\nint main(void) {{\n  puts(\"Hello, world!\");\n  return 0;\n}}\n"},
};

constexpr Template library_files[] = {
    {"tenon.toml",
     "[package]\nname = \"{0}\"\nversion = \"0.1.0\"\n\n[native]\nsources = [\"src/**/*.c\"]\ninclude = "
     "[\"include\"]\n\n"
     "[test.add]\nsources = [\"tests/add.c\"]\n"},
    {"include/{0}.h", "#pragma once\n\nint {1}_add(int a, int b);\n"},
    {"src/{0}.c", "#include \"{0}.h\"\n\nint {1}_add(int a, int b) {{ return a + b; }}\n"},
    {"tests/add.c", "#include \"{0}.h\"\n\nint main(void) {{ return {1}_add(2, 2) == 4 ? 0 : 1; }}\n"},
};

constexpr Template cxx_program_files[] = {
    {"tenon.toml",
     "[package]\nname = \"{0}\"\nversion = \"0.1.0\"\n\n[defaults]\ncxxStd = \"c++20\"\n\n"
     "[bin.{0}]\nsources = [\"src/**/*.cpp\"]\n"},
    {"src/main.cpp",
     "#include <iostream>\n\nint main() {{\n  std::cout << \"Hello, world!\\n\";\n  return 0;\n}}\n"},
};

// A namespace of the package's name could be a keyword, or a function of the C library.
constexpr Template cxx_library_files[] = {
    {"tenon.toml",
     "[package]\nname = \"{0}\"\nversion = \"0.1.0\"\n\n[defaults]\ncxxStd = \"c++20\"\n\n"
     "[native]\nsources = [\"src/**/*.cpp\"]\ninclude = [\"include\"]\n\n"
     "[test.add]\nsources = [\"tests/add.cpp\"]\n"},
    {"include/{0}.hpp", "#pragma once\n\nint {1}_add(int a, int b);\n"},
    {"src/{0}.cpp", "#include \"{0}.hpp\"\n\nint {1}_add(int a, int b) {{ return a + b; }}\n"},
    {"tests/add.cpp", "#include \"{0}.hpp\"\n\nint main() {{ return {1}_add(2, 2) == 4 ? 0 : 1; }}\n"},
};

std::span<const Template> files_for(const Options& options) {
  using Files = std::span<const Template>;
  if (options.cxx) return options.library ? Files(cxx_library_files) : Files(cxx_program_files);
  return options.library ? Files(library_files) : Files(program_files);
}

// The folder's name, as far as a package may have it. Without dots it is also a plain key of TOML.
std::string name_for(std::string_view folder) {
  std::string name;
  for (const char c : base::basename(folder)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      name += c;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  const bool taken =
      std::ranges::find(project::output_subfolders, name) != std::end(project::output_subfolders);
  return project::is_valid_name(name) && !taken ? name : "app";
}

void ignore_outputs(const std::string& folder) {
  const std::string path = base::join(folder, ".gitignore");
  std::string text;
  // One that cannot be read must not be taken for an empty one.
  if (base::real_path(path))
    base::read_chunks(base::open_file(path, O_RDONLY).get(), path,
                      [&](std::string_view chunk) { text += chunk; });
  const size_t size = text.size();
  const std::string ending = base::contains(text, "\r\n") ? "\r\n" : "\n";
  const std::vector<std::string> lines = base::split(text, "\r\n");
  for (const std::string line : {"/out/", "/compile_commands.json"}) {
    if (std::ranges::find(lines, line) != lines.end()) continue;
    if (line == "/out/" && project::is_foreign_out({folder})) continue;
    text += (text.empty() || text.ends_with('\n') ? "" : ending) + line + ending;
  }
  if (text.size() > size) base::replace_file(path, text);
}

}  // namespace

int init(const Options& options, Console& console) {
  base::make_folders(options.folder);
  const std::string folder = base::real_path(options.folder).value_or(options.folder);
  if (base::type_of(base::join(folder, project::manifest_name)) != base::FileType::Absent) {
    throw base::Error("CLI0001", fmt::format("'{}' is a package already", folder),
                      "edit its tenon.toml, or name another folder with -C");
  }
  const std::string name = name_for(folder);
  const std::string symbol = (std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "lib" : "") +
                             base::replace_all(name, "-", "_");
  // The manifest comes last, so that an `init` that failed can be run again.
  ignore_outputs(folder);
  for (const Template& file : files_for(options) | std::views::reverse) {
    const std::string path = base::join(folder, fmt::format(fmt::runtime(file.path), name));
    if (base::type_of(path) == base::FileType::Absent)
      base::write_file(path, fmt::format(fmt::runtime(file.text), name, symbol));
  }
  console.status("Created",
                 fmt::format("the package '{}'; try `tenon {}`", name, options.library ? "test" : "run"));
  return 0;
}

}  // namespace cli
