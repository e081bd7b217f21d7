#include "foreign/foreign.h"

namespace tenon::test {

void write_build_file(const Project& project, const std::string& system, const Path& folder,
                      std::string_view body) {
  need_program(system);
  need_program("ninja");
  const std::string name = (project.path(folder) / "x").parent_path().filename();
  if (system == "meson") {
    project.write(folder / "meson.build",
                  "project('" + name + "', 'c', version: '1.2.3')\n" + std::string{body} + "\n");
  } else {
    project.write(folder / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(" + name +
                                                 " VERSION 1.2.3 LANGUAGES C)\n" + std::string{body} + "\n");
  }
}

void write_library(const Project& project, const std::string& system, const Path& folder,
                   const std::string& value, const std::string& used) {
  const std::string name = folder.filename();
  project.write(folder / "include" / (name + ".h"), "int " + name + "(void);\n");
  project.write(folder / (name + ".c"), (used.empty() ? "" : "#include <" + used + ".h>\n") + "int " + name +
                                            "(void) { return " + value + "; }\n");
  if (system == "meson") {
    write_build_file(project, system, folder,
                     "used = [" + (used.empty() ? "" : "dependency('" + used + "')") + R"(]
name = meson.project_name()
own = library(name, name + '.c', dependencies: used, install: true)
install_headers('include' / name + '.h')
import('pkgconfig').generate(own, extra_cflags: '-DHAVE_' + name))");
    return;
  }
  write_build_file(project, system, folder, "set(used \"" + used + "\")" + R"cmake(
set(name ${PROJECT_NAME})
add_library(${name} ${name}.c)
add_library(${name}::${name} ALIAS ${name})
target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(${name} INTERFACE HAVE_${name})
set(config "include(\${CMAKE_CURRENT_LIST_DIR}/targets.cmake)")
if(used)
  find_package(${used} REQUIRED)
  target_link_libraries(${name} PRIVATE ${used}::${used})
  string(PREPEND config "find_package(${used} REQUIRED)\n")
endif()
file(WRITE ${PROJECT_BINARY_DIR}/${name}Config.cmake "${config}")
install(TARGETS ${name} EXPORT targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT targets NAMESPACE ${name}:: DESTINATION lib/cmake/${name})
install(FILES ${PROJECT_BINARY_DIR}/${name}Config.cmake DESTINATION lib/cmake/${name}))cmake");
}

void write_app(const Project& project, const std::string& system, std::string_view more) {
  std::filesystem::remove(project.path("tenon.toml"));
  project.write("lib/answer.h", "int answer(void);\n");
  project.write("lib/answer.c", "int answer(void) {\n  return 40 + EXTRA;\n}\n");
  project.write("main.c", program_printing("answer()", "#include <answer.h>"));
  if (system == "meson") {
    project.write("meson_options.txt", "option('EXTRA', type: 'string', value: '2')\n");
    project.write(
        "lib/meson.build",
        "answer = static_library('answer', 'answer.c', c_args: '-DEXTRA=' + get_option('EXTRA'))\n");
    write_build_file(project, system, ".", R"(subdir('lib')
app = executable('app', 'main.c', include_directories: 'lib', link_with: answer, install: true)
test('prints', app)
)" + std::string{more});
    return;
  }
  project.write("lib/CMakeLists.txt", R"(set(EXTRA 2 CACHE STRING "")
add_library(answer answer.c)
target_compile_definitions(answer PRIVATE EXTRA=${EXTRA})
target_include_directories(answer PUBLIC .)
)");
  write_build_file(project, system, ".", R"(add_subdirectory(lib)
add_executable(app main.c)
target_link_libraries(app answer)
install(TARGETS app)
enable_testing()
add_test(NAME prints COMMAND app)
)" + std::string{more});
}

void extend(const Project& project, const Path& file, std::string_view more) {
  project.write(file, project.read(file) + std::string{more} + "\n");
}

void use(const Project& project, const std::string& name, std::string_view dependencies) {
  project.manifest("[bin.app]\nsources = ['main.c']\n[dependencies]\n" + std::string{dependencies});
  project.write("main.c", program_printing(name + "()", "#include <" + name + ".h>"));
}

}  // namespace tenon::test
