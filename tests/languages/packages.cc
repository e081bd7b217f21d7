#include "languages/packages.h"

#include <utility>

#include "support/machine.h"

namespace tenon::test {

void use_setup(Project& project, const std::string& setup) {
  const size_t gap = setup.find('_');
  project.use_toolchain(setup.substr(0, gap));
  project.use_sandbox(setup.substr(gap + 1));
}

void write_geo(const Project& project, const Path& folder) {
  need_zig();
  project.write(folder / "include/geo.h", R"(#define GEO_CAP 8
typedef struct Pt { float x, y; } Pt;
int geo_dot(const Pt* a, const Pt* b);
)");
  project.write(folder / "src/geo.c", R"(#include "geo.h"
int geo_dot(const Pt* a, const Pt* b) { return a->x * b->x + a->y * b->y; }
)");
}

std::string geo_table(const std::string& language) {
  return R"([native]
sources = ["src/*.c"]
include = ["include"]
bindings = [{ header = "include/geo.h", module = "geo", lang = ")" +
         language + "\" }]\n";
}

void edit(const Project& project, const Path& file, std::string_view from, std::string_view to) {
  std::string text = project.read(file);
  project.write(file, text.replace(text.find(from), from.size(), to));
}

Result run_python(Project& project, Words words) {
  words.insert(words.begin(),
               {"env", "PYTHONPATH=" + project.output("bindings").string(), need_program("python3"), "-B"});
  return project.execute(std::move(words));
}

}  // namespace tenon::test
