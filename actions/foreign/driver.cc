#include "actions/foreign/driver.h"

#include <algorithm>

#include "actions/compile/dialect.h"
#include "actions/foreign/paths.h"
#include "actions/toolchain/link_options.h"
#include "actions/toolchain/openmp.h"
#include "base/bytes.h"
#include "base/text.h"

namespace actions {
namespace {

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

bool takes_next_word(std::string_view option) {
  constexpr std::string_view options[] = {
      "-o",        "-x",      "-I", "-D", "-U",       "-L",       "-B",           "-MF",     "-MT",
      "-MQ",       "-MJ",     "-z", "-u", "-isystem", "-include", "-idirafter",   "-iquote", "-Xclang",
      "-isysroot", "-target", "-T", "-e", "-arch",    "-imacros", "-include-pch", "-mllvm"};
  return std::ranges::count(options, option) > 0;
}

// A C compiler compiles C++ too, and then needs the headers of C++.
bool compiles_cxx(bool cxx, const Words& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word.starts_with("-x")) {
      const std::string language =
          word.size() > 2 || i + 1 == arguments.size() ? word.substr(2) : arguments[i + 1];
      if (language != "none") return base::contains(language, "c++");
    }
    if (takes_next_word(word)) {
      ++i;
    } else if (const Dialect* dialect = word.starts_with('-') ? nullptr : dialect_of(word)) {
      return dialect->is_cxx || (cxx && !dialect->is_assembly());
    }
  }
  return cxx;
}

// Without the system's headers that the arguments turn off.
Words header_flags(const Words& flags, const Words& arguments) {
  const bool wants_none = has(arguments, "-nostdinc");
  Words kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    const bool is_folder = flags[i] == "-isystem" || flags[i] == "-idirafter";
    if (is_folder &&
        (wants_none || (has(arguments, "-nostdinc++") && base::contains(flags[i + 1], "/libcxx")))) {
      ++i;
    } else {
      kept.push_back(flags[i]);
    }
  }
  return kept;
}

// Empty if the link does without it.
std::string link_word(const Driver& driver, std::string word) {
  if (const auto stub = base::below(input_in_sandbox(stubs_folder), word);
      stub && stub->starts_with("lib") && stub->ends_with(".a"))
    word = "-l" + std::string(stub->substr(3, stub->size() - 5));
  if (word.starts_with("-l") && has(driver.import_libraries, base::lower_case(word.substr(2))))
    word = base::lower_case(word);
  return has(driver.own_libraries, word) ? "" : word;
}

// The libraries that clang would link for these flags, were it not told to link no library of its own.
Words implied_libraries(const Driver& driver, const Words& flags) {
  Words words;
  if (!driver.import_libraries.empty() && has(flags, "-mwindows"))
    words.assign(std::begin(gui_libraries), std::end(gui_libraries));
  const auto is_openmp = [](const std::string& word) { return base::basename(word) == openmp_library; };
  if (driver.brings_openmp && asks_for_openmp(flags) && std::ranges::none_of(flags, is_openmp)) {
    // CMake reads a library off the command only in this form. The run path serves the programs that a
    // configure step tries.
    const std::string folder = in_sandbox(openmp_folder());
    words.insert(words.end(), {"-L" + folder, "-lomp", "-Wl,-rpath," + folder});
  }
  return words;
}

}  // namespace

Words Driver::flags_of_link(bool cxx, const Words& arguments) const {
  Words flags = languages[cxx ? 1 : 0].first;
  base::append(flags, arguments);
  base::append(flags, link_last);
  return flags;
}

std::string Driver::encode() const {
  base::Writer writer;
  for (const Language& language : languages)
    writer.texts(language.command).texts(language.first).texts(language.last);
  writer.flag(is_clang).flag(is_bundled).flag(brings_openmp).flag(links_as_needed);
  for (const Words* words :
       {&link_flags, &link_last, &program_start, &shared_start, &runtime, &own_libraries, &import_libraries})
    writer.texts(*words);
  return writer.bytes();
}

Driver Driver::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  Driver driver;
  for (Language& language : driver.languages) language = {reader.texts(), reader.texts(), reader.texts()};
  for (bool* flag : {&driver.is_clang, &driver.is_bundled, &driver.brings_openmp, &driver.links_as_needed})
    *flag = reader.flag();
  for (Words* words : {&driver.link_flags, &driver.link_last, &driver.program_start, &driver.shared_start,
                       &driver.runtime, &driver.own_libraries, &driver.import_libraries})
    *words = reader.texts();
  return driver;
}

bool asks_for_link(const Words& arguments) {
  constexpr std::string_view stops[] = {"-c",        "-S",          "-E", "-M", "-MM", "-fsyntax-only",
                                        "--version", "--precompile"};
  bool has_input = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "-Xlinker") {
      has_input = true;
      ++i;
      continue;
    }
    if (std::ranges::count(stops, word) > 0 || word.starts_with("-print-") || word.starts_with("--print-") ||
        word.starts_with("-dump"))
      return false;
    has_input |= word == "-" || !word.starts_with('-') || word.starts_with("-Wl,") || word.starts_with("-l");
    if (takes_next_word(word)) ++i;
  }
  return has_input;
}

bool makes_shared_library(const Words& arguments) {
  return has(arguments, "-shared") || has(arguments, "-dynamiclib") || has(arguments, "-bundle");
}

Words driver_command(const Driver& driver, bool cxx, const Words& arguments) {
  const Driver::Language& language = driver.languages[compiles_cxx(cxx, arguments) ? 1 : 0];
  const bool links = asks_for_link(arguments);
  Words command = driver.languages[cxx ? 1 : 0].command;
  // A project that tests a flag must hear that its own is unused, and nothing of ours.
  const auto add_own = [&](const Words& words) {
    if (words.empty()) return;
    if (driver.is_bundled) command.emplace_back("--start-no-unused-arguments");
    base::append(command, words);
    if (driver.is_bundled) command.emplace_back("--end-no-unused-arguments");
  };
  Words first;
  Words last = header_flags(language.last, arguments);
  // CMake 3.25 and Meson 1.0 do not know the date of any later version.
  if (driver.brings_openmp && (asks_for_openmp(language.first) || asks_for_openmp(arguments)))
    first.emplace_back("-fopenmp-version=50");
  base::append(first, language.first);
  if (!links) {
    add_own(first);
    base::append(command, arguments);
    if (driver.brings_openmp) use_bundled_openmp(command);
    add_own(last);
    return command;
  }

  const bool is_bare = has(arguments, "-nostdlib") || has(arguments, "-r");

  base::append(first, driver.link_flags);
  if (!is_bare && !has(arguments, "-nostartfiles"))
    base::append(first, makes_shared_library(arguments) ? driver.shared_start : driver.program_start);
  add_own(first);
  for (const std::string& word : arguments) {
    // Tenon chooses the runtime, which leaves these without a use in a link.
    constexpr std::string_view about_runtime[] = {"-pthread",          "-pthreads",      "-static-libgcc",
                                                  "-static-libstdc++", "-shared-libgcc", "-stdlib=libc++",
                                                  "-stdlib=libstdc++", "-fopenmp",       "-fopenmp=libomp"};
    if (std::ranges::count(about_runtime, word) > 0) {
      add_own({word});
    } else if (std::string kept = link_word(driver, word); !kept.empty()) {
      command.push_back(std::move(kept));
    }
  }
  const bool names_libc = has(arguments, "-lc") || has(arguments, "-lgcc");
  if (!driver.runtime.empty() && (names_libc || (!is_bare && !has(arguments, "-nodefaultlibs")))) {
    last.insert(last.end(), {"-x", "none"});
    base::append(last, implied_libraries(driver, driver.flags_of_link(cxx, arguments)));
    // A sanitizer looks the functions that it intercepts up at run time, in whichever library has them.
    const auto sanitizes = [](const std::string& word) { return word.starts_with("-fsanitize="); };
    if (driver.links_as_needed)
      last.emplace_back(std::ranges::any_of(command, sanitizes) ? "-Wl,--no-as-needed" : "-Wl,--as-needed");
    base::append(last, driver.runtime);
  }
  base::append(last, driver.link_last);
  add_own(last);
  return command;
}

std::string Front::encode() const { return base::Writer().texts(command).texts(environment).bytes(); }

Front Front::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  return {reader.texts(), reader.texts()};
}

}  // namespace actions
