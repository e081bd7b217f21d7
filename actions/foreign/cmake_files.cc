#include "actions/foreign/cmake_files.h"

#include <fmt/core.h>

#include "actions/foreign/paths.h"

namespace actions {
namespace {

constexpr std::string_view hooks_name = "hooks.cmake";

constexpr const char* hooks = R"cmake(cmake_policy(PUSH)
cmake_policy(VERSION 3.24)

# The packages that `system` names are searched for on this machine too.
macro(tenon_find_package method name)
  string(TOLOWER "${name}" _tenon_name)
  if(_tenon_name IN_LIST TENON_SYSTEM AND NOT DEFINED ENV{TENON_FINDS_ALL})
    set(ENV{TENON_FINDS_ALL} 1)
    foreach(_tenon_kind INCLUDE LIBRARY PACKAGE)
      set(CMAKE_FIND_ROOT_PATH_MODE_${_tenon_kind} BOTH)
    endforeach()
    find_package(${name} ${ARGN} BYPASS_PROVIDER)
    foreach(_tenon_kind INCLUDE LIBRARY PACKAGE)
      unset(CMAKE_FIND_ROOT_PATH_MODE_${_tenon_kind})
    endforeach()
    unset(ENV{TENON_FINDS_ALL})
  endif()
endmacro()
if(TENON_SYSTEM)
  cmake_language(SET_DEPENDENCY_PROVIDER tenon_find_package SUPPORTED_METHODS FIND_PACKAGE)
endif()

# Each project has its own names for the options that a dependency does without.
if(TENON_DEPENDENCY)
  function(option name help)
    string(REGEX REPLACE "([a-z])([A-Z])" "\\1_\\2" words "${name}")
    string(TOUPPER "_${words}" words)
    string(TOUPPER " ${help}" meaning)
    set(value OFF)
    if(ARGC GREATER 2)
      set(value "${ARGV2}")
    endif()
    if(words MATCHES "_((UNIT)?TESTS?|TESTING|TESTBED|REGRESS|EXAMPLES?|SAMPLES|DEMOS?|DOCS?|DOCUMENTATION|BENCH(MARKS?)?|FUZZ(ERS|ING)?)$")
      set(value OFF)
      if(words MATCHES "_(DISABLE|NO|SKIP|WITHOUT)_")
        set(value ON)
      endif()
    elseif(words MATCHES "_SANITIZE(RS?)?$")
      # The word alone may be about the library's input.
      if(meaning MATCHES "[^A-Z](A|UB|T|M)SAN|ADDRESS ?SANITIZER|-FSANITIZE" AND NOT words MATCHES "_(DISABLE|NO|SKIP|WITHOUT)_")
        set(value OFF)
      endif()
    elseif(NOT words MATCHES "_(DISABLE|NO|SKIP|WITHOUT|USE|LINK|CRT|RUNTIME|MSVC|FULLY)_")
      if(words MATCHES "_SHARED(_LIBS?|_LIBRARY)?$")
        set(value OFF)
      elseif(words MATCHES "_STATIC(_LIBS?|_LIBRARY)?$")
        set(value ON)
      endif()
    endif()
    _option(${name} "${help}" "${value}")
  endfunction()
endif()

# CMake would scan every unit of C++20. Here it does so only if some target has modules.
if(EXISTS "${TENON_SCANNER}")
  set(CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS "${TENON_SCANNER}" CACHE FILEPATH "")
endif()
function(tenon_find_modules folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(imported DIRECTORY "${folder}" IMPORTED_TARGETS)
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  set_property(GLOBAL APPEND PROPERTY TENON_TARGETS ${targets})
  foreach(target IN LISTS targets imported)
    foreach(property CXX_MODULE_SETS INTERFACE_CXX_MODULE_SETS CXX_MODULE_STD)
      set(value OFF)
      if(TARGET ${target})
        get_target_property(value ${target} ${property})
      endif()
      if(value)
        set_property(GLOBAL PROPERTY TENON_HAS_MODULES ON)
      endif()
    endforeach()
  endforeach()
  foreach(inner IN LISTS folders)
    tenon_find_modules("${inner}")
  endforeach()
endfunction()
function(tenon_scan_for_modules)
  tenon_find_modules("${CMAKE_SOURCE_DIR}")
  get_property(has_modules GLOBAL PROPERTY TENON_HAS_MODULES)
  get_property(targets GLOBAL PROPERTY TENON_TARGETS)
  foreach(target IN LISTS targets)
    get_property(scans TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES)
    if(has_modules AND "${scans}" STREQUAL "TENON-NOTFOUND")
      set_property(TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES)
    endif()
  endforeach()
endfunction()
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.28)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL tenon_scan_for_modules)
endif()

function(tenon_libraries folder result)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  set(libraries "")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(STATIC|SHARED|INTERFACE)_LIBRARY$")
      list(APPEND libraries ${target})
    endif()
  endforeach()
  foreach(inner IN LISTS folders)
    tenon_libraries("${inner}" more)
    list(APPEND libraries ${more})
  endforeach()
  set(${result} "${libraries}" PARENT_SCOPE)
endfunction()

# For a project that is meant for add_subdirectory.
function(tenon_install_libraries)
  tenon_libraries("${CMAKE_SOURCE_DIR}" libraries)
  foreach(target IN LISTS libraries)
    get_target_property(type ${target} TYPE)
    set(folders "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
    set(libs "")
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      install(TARGETS ${target} ARCHIVE DESTINATION lib LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
      set(libs "\${prefix}/lib/$<TARGET_LINKER_FILE_NAME:${target}>")
      get_target_property(public ${target} INTERFACE_INCLUDE_DIRECTORIES)
      if(NOT public)
        set(folders "$<TARGET_PROPERTY:${target},SOURCE_DIR>;$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
      endif()
    endif()
    set(folders "$<FILTER:${folders},INCLUDE,^(${CMAKE_SOURCE_DIR}|${CMAKE_BINARY_DIR})>")
    install(DIRECTORY "$<$<BOOL:${folders}>:$<JOIN:${folders},/;>/>" DESTINATION include OPTIONAL
      FILES_MATCHING REGEX "\\.(h|hh|hpp|hxx|inc|inl|ipp|tcc)$" PATTERN CMakeFiles EXCLUDE)
    set(requires "")
    get_target_property(needs ${target} INTERFACE_LINK_LIBRARIES)
    foreach(need IN LISTS needs)
      string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" need "${need}")
      if(TARGET "${need}")
        get_target_property(original ${need} ALIASED_TARGET)
        if(original)
          set(need ${original})
        endif()
        if(need IN_LIST libraries)
          string(APPEND requires " ${need}")
        elseif(need STREQUAL "Threads::Threads")
          string(APPEND libs " -pthread")
        endif()
      elseif(need MATCHES "^[-/]")
        string(APPEND libs " ${need}")
      elseif(need MATCHES "^[A-Za-z0-9_+.-]+$" AND need)
        string(APPEND libs " -l${need}")
      endif()
    endforeach()
    set(defines "$<TARGET_PROPERTY:${target},INTERFACE_COMPILE_DEFINITIONS>")
    set(file "${CMAKE_BINARY_DIR}/tenon/${target}.pc")
    file(GENERATE OUTPUT "${file}" CONTENT "prefix=${CMAKE_INSTALL_PREFIX}\nName: ${target}\nDescription: ${target}\nVersion: 0${PROJECT_VERSION}\nRequires:${requires}\nCflags: -I\${prefix}/include $<$<BOOL:${defines}>:'-D$<JOIN:${defines},' '-D>'>\nLibs: ${libs}\n")
    install(FILES "${file}" DESTINATION lib/pkgconfig)
  endforeach()
endfunction()
if(TENON_INSTALL_LIBRARIES)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL tenon_install_libraries)
endif()

cmake_policy(POP)
)cmake";

std::string listed(const Words& words) { return base::join_words(words, ";"); }

Words with_ending(Words words, std::string_view ending) {
  for (std::string& word : words) word += ending;
  return words;
}

void add_toolchain(const ConfigureSettings& settings, Options& options) {
  const bool is_release = std::ranges::count(settings.profile.defines, "NDEBUG") > 0;
  options["CMAKE_BUILD_TYPE"] = is_release ? "Release" : "Debug";
  for (const std::string language : {"C", "CXX", "ASM"}) {
    // The fronts give all the profile's flags. Some projects fail on an empty list.
    options[fmt::format("CMAKE_{}_FLAGS_{}", language, is_release ? "RELEASE" : "DEBUG")] =
        fmt::format("-O{}", settings.profile.optimisation);
    options["CMAKE_" + language + "_COMPILER_AR"] = front_of("ar");
    options["CMAKE_" + language + "_COMPILER_RANLIB"] = front_of("ranlib");
  }
  for (const std::string tool : {"ar", "ranlib", "nm", "objcopy", "objdump", "strip"})
    options["CMAKE_" + base::upper_case(tool)] = front_of(tool);
  options["CMAKE_CXX_SCAN_FOR_MODULES"] = "TENON-NOTFOUND";
  options["TENON_SCANNER"] = front_of("clang-scan-deps");

  const Platform& platform = settings.platform;
  if (platform.is_host()) return;
  options["CMAKE_SYSTEM_NAME"] =
      platform.os == "linux"     ? "Linux"
      : platform.os == "windows" ? "Windows"
      : platform.os == "macos"   ? "Darwin"
      : platform.os.ends_with("bsd")
          ? base::upper_case(platform.os.substr(0, 1)) + platform.os.substr(1, platform.os.size() - 4) + "BSD"
          : "Generic";
  options["CMAKE_SYSTEM_PROCESSOR"] = platform.arch;
  options["CMAKE_FRAMEWORK_PATH"] = settings.frameworks;
  // Nothing links there without the project's own start code and linker script.
  if (platform.is_bare_metal()) options["CMAKE_TRY_COMPILE_TARGET_TYPE"] = "STATIC_LIBRARY";
  options["CMAKE_IGNORE_PATH"] = listed(with_ending(settings.prefixes, "/bin"));
  if (settings.can_run) options["CMAKE_CROSSCOMPILING_EMULATOR"] = front_of("run");
  if (platform.format == Format::Pe) options["CMAKE_RC_COMPILER"] = front_of("windres");
  // CMake insists on one.
  if (platform.format == Format::MachO) options["CMAKE_INSTALL_NAME_TOOL"] = "/bin/true";
}

void add_search(const ConfigureSettings& settings, Options& options) {
  options["CMAKE_PREFIX_PATH"] = listed(settings.prefixes);
  options["CMAKE_INCLUDE_PATH"] = listed(settings.include_folders);
  options["CMAKE_PROGRAM_PATH"] = listed(with_ending(settings.tool_prefixes, "/bin"));
  for (const auto& [name, folder] : settings.fetched)
    options["FETCHCONTENT_SOURCE_DIR_" + base::upper_case(name)] = folder;

  if (settings.finds_all) return;
  options["CMAKE_LIBRARY_PATH"] = input_in_sandbox(stubs_folder);
  options["TENON_SYSTEM"] = base::lower_case(listed(settings.system));
  options["CMAKE_FIND_ROOT_PATH"] = sandbox::work_folder;
  options["CMAKE_FIND_ROOT_PATH_MODE_PROGRAM"] = "NEVER";
  for (const std::string kind : {"INCLUDE", "LIBRARY", "PACKAGE"})
    options["CMAKE_FIND_ROOT_PATH_MODE_" + kind] = "ONLY";
}

// Removes the arguments of a command from `text`, which starts after its bracket.
Words pop_arguments(std::string_view& text) {
  bool is_quoted = false;
  size_t end = 0;
  for (; end < text.size() && (is_quoted || text[end] != ')'); ++end) {
    if (text[end] == '"') is_quoted = !is_quoted;
    if (text[end] == '\\') ++end;
  }
  Words words = base::shell_words(text.substr(0, end));
  text.remove_prefix(std::min(end, text.size()));
  return words;
}

std::vector<Words> calls_of(std::string_view text, std::string_view command) {
  const std::string start = std::string(command) + "(";
  std::vector<Words> calls;
  for (size_t at = 0; (at = text.find(start)) != std::string_view::npos;) {
    const std::string_view before = text.substr(0, at);
    const bool starts_line = base::trimmed(before.substr(before.rfind('\n') + 1)).empty();
    text.remove_prefix(at + start.size());
    if (starts_line) calls.push_back(pop_arguments(text));
  }
  return calls;
}

}  // namespace

Words cmake_arguments(const ConfigureSettings& settings, const std::string& ninja) {
  Options options{{"CMAKE_BUILD_RPATH_USE_ORIGIN", "ON"},
                  {"CMAKE_INSTALL_LIBDIR:PATH", "lib"},
                  {"CMAKE_INSTALL_PREFIX", settings.prefix},
                  {"CMAKE_MAKE_PROGRAM", ninja},
                  {"CMAKE_PROJECT_TOP_LEVEL_INCLUDES", input_in_sandbox(hooks_name)}};
  add_toolchain(settings, options);
  add_search(settings, options);
  if (settings.is_dependency) {
    options.insert({{"BUILD_SHARED_LIBS", "OFF"},
                    {"BUILD_TESTING", "OFF"},
                    {"CMAKE_SKIP_INSTALL_RPATH", "ON"},
                    {"TENON_DEPENDENCY", "ON"}});
  }
  Words arguments{"-S", settings.source, "-B", settings.build, "-G", "Ninja"};
  // The last of two counts.
  for (const Options* some : std::array<const Options*, 2>{&options, &settings.options}) {
    for (const auto& [name, value] : *some) {
      if (!value.empty() || some != &options) arguments.push_back(fmt::format("-D{}={}", name, value));
    }
  }
  return arguments;
}

engine::Layer cmake_hooks() { return {std::string(hooks_name), engine::Literal{hooks}}; }

std::vector<engine::Layer> consumer_project(const std::string& folder, const Options& package_folders,
                                            const Words& targets, const Words& linked) {
  std::string text = "cmake_minimum_required(VERSION 3.20)\nproject(consumer C CXX)\nfind_package(Threads)\n";
  for (const auto& [package, path] : package_folders)
    text += fmt::format("set([==[{0}_DIR]==] [==[{1}]==])\nfind_package([==[{0}]==] CONFIG REQUIRED)\n",
                        package, path);
  // Many packages leave it to their users to find what they link.
  for (const std::string& target : linked)
    text += fmt::format("if(NOT TARGET {})\n  find_package({} QUIET)\nendif()\n", target,
                        target.substr(0, target.find(':')));
  text += fmt::format("add_executable({} unit.cc)\n", consumer_name);
  for (const std::string& target : targets)
    text += fmt::format("target_link_libraries({} PRIVATE [==[{}]==])\n", consumer_name, target);
  return {{folder + "/CMakeLists.txt", engine::Literal{text}}, {folder + "/unit.cc", engine::Literal{}}};
}

std::string cache_value(std::string_view cache, std::string_view name) {
  const size_t at = cache.find(fmt::format("\n{}:", name));
  if (at == std::string_view::npos) return {};
  cache.remove_prefix(cache.find('=', at) + 1);
  return std::string(base::pop_line(cache));
}

Words cache_names(std::string_view cache) {
  Words names;
  while (!cache.empty()) {
    const std::string_view line = base::pop_line(cache);
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos && line.find_first_of("#/") != 0 &&
        !line.substr(colon).starts_with(":UNINITIALIZED") && !line.substr(colon).starts_with(":INTERNAL"))
      names.emplace_back(line.substr(0, colon));
  }
  return names;
}

InstallScript read_install_script(std::string_view text) {
  InstallScript script;
  for (const Words& call : calls_of(text, "include")) {
    if (call.size() == 1) script.includes.push_back(call.front());
  }
  for (const Words& call : calls_of(text, "file")) {
    if (call.empty() || call.front() != "INSTALL") continue;
    const bool is_optional = std::ranges::count(call, "OPTIONAL") > 0;
    const auto files = std::ranges::find(call, "FILES");
    if (files == call.end()) continue;
    for (auto word = files + 1; word != call.end() && word->starts_with('/'); ++word) {
      if (!is_optional || !word->ends_with(".pdb")) script.files[*word] = call.at(2);
    }
  }
  return script;
}

std::vector<ExportedLibrary> read_exported_libraries(std::string_view text) {
  std::vector<ExportedLibrary> libraries;
  for (const Words& call : calls_of(text, "add_library")) {
    if (call.size() >= 3 && call[2] == "IMPORTED" && call[1] != "MODULE" && !base::contains(call[0], "$"))
      libraries.push_back({call[0], call[1] == "SHARED"});
  }
  return libraries;
}

Words read_linked_targets(std::string_view text) {
  Words targets;
  for (const Words& call : calls_of(text, "set_target_properties")) {
    const auto property = std::ranges::find(call, "INTERFACE_LINK_LIBRARIES");
    if (call.end() - property < 2) continue;
    for (const std::string& word : base::split(base::replace_all(property[1], "LINK_ONLY:", ""), ";$<>,\\")) {
      const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || base::contains("_-+.:", std::string(1, static_cast<char>(c)));
      };
      if (base::contains(word, "::") && std::ranges::all_of(word, is_plain))
        base::append_new(targets, Words{word});
    }
  }
  return targets;
}

}  // namespace actions
