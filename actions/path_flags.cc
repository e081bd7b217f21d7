#include "actions/path_flags.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

using enum PathUse;

// How an option takes its value: as -Ivalue, as the next word, or as -name=value.
constexpr unsigned joined = 1;
constexpr unsigned next = 2;
constexpr unsigned equals = 4;
// The value is a list, or a path and then something else.
constexpr unsigned list = 8;
constexpr unsigned mapping = 16;

// Options that take their values alike. Names have no dashes in front, since most tools take one or two.
// Those without a use are here so that their values are not taken for anything else.
struct Options {
  std::string_view names;
  unsigned forms;
  std::optional<PathUse> use;
};

// Of gcc and clang, their preprocessors, and clang's front end.
constexpr Options compiler_options[] = {
    {"I", joined | next, IncludeFolder},
    {"include-directory", equals | next, IncludeFolder},
    {"isystem iquote idirafter isystem-after cxx-isystem c-isystem objc-isystem objcxx-isystem "
     "stdlib++-isystem internal-isystem internal-externc-isystem iframework F",
     joined | next, SearchFolder},
    {"include-directory-after embed-dir", equals | next, SearchFolder},
    {"L", joined | next, LibraryFolder},
    {"library-directory", equals | next, LibraryFolder},
    {"include imacros", joined | next | equals, Header},
    {"iprefix isysroot ivfsoverlay", joined | next, Input},
    {"include-prefix include-pch sysroot resource-dir gcc-toolchain gcc-install-dir vfsoverlay",
     equals | next, Input},
    {"fprofile-use fprofile-instr-use fprofile-sample-use fauto-profile fprofile-list "
     "fprofile-remapping-file "
     "fprofile-instrument-use-path fmemory-profile-use fsanitize-blacklist fsanitize-ignorelist "
     "fsanitize-system-ignorelist fsanitize-coverage-allowlist fsanitize-coverage-ignorelist "
     "fsanitize-coverage-whitelist fsanitize-coverage-blacklist fxray-attr-list fxray-always-instrument "
     "fxray-never-instrument frandomize-layout-seed-file fmodule-map-file fprebuilt-module-path iplugindir "
     "warning-suppression-mappings",
     equals, Input},
    {"B T", joined | next, SearchedInput},
    {"specs config prefix load", equals | next, SearchedInput},
    {"fplugin fpass-plugin fprofile-dir fmodule-file fmodule-mapper ld-path", equals, SearchedInput},
    {"ffile-prefix-map fmacro-prefix-map fdebug-prefix-map fcoverage-prefix-map", equals | mapping,
     SearchedInput},
    {"MF MJ", joined | next, Output},
    {"aux-info serialize-diagnostics dependency-file", equals | next, Output},
    {"ftime-trace foptimization-record-file fprofile-note fproc-stat-report fopt-info* fdump-*", equals,
     Output},
    {"D U A x l MT MQ iwithprefix iwithprefixbefore iwithsysroot imultilib", joined | next, std::nullopt},
    {"define-macro undefine-macro assert language param target arch mllvm Xanalyzer dumpbase dumpdir "
     "include-with-prefix include-with-prefix-before include-with-prefix-after o frandom-seed",
     equals | next, std::nullopt},
    {"Bstatic Bdynamic Bsymbolic Bsymbolic-functions Bsymbolic-non-weak-functions Bno-symbolic", 0,
     std::nullopt},
    {"Ttext Tdata Tbss Ttext-segment Trodata-segment Tldata-segment", equals | next, std::nullopt},
};

// What the preprocessor takes otherwise than the compiler that runs it.
constexpr Options preprocessor_options[] = {{"MD MMD", next, Output}};

constexpr Options assembler_options[] = {
    {"I", joined | next, SearchFolder},
    {"a*", equals, Output},
    {"MD", equals | next, Output},
    {"defsym debug-prefix-map o", equals | next, std::nullopt},
};

// Of GNU ld, gold, mold and LLD in all its flavours. They look for a script in the -L folders too.
constexpr Options linker_options[] = {
    {"L", joined | next, LibraryFolder},
    {"library-path", equals | next, LibraryFolder},
    {"rpath-link", equals | next | list, Input},
    {"T", joined | next, SearchedInput},
    {"script default-script dT version-script dynamic-list export-dynamic-symbol-list mri-script plugin",
     equals | next, SearchedInput},
    {"just-symbols retain-symbols-file symbol-ordering-file section-ordering-file call-graph-ordering-file "
     "remap-inputs-file lto-sample-profile lto-cs-profile-file load-pass-plugin error-handling-script "
     "sysroot "
     "in-implib syslibroot force_load load_hidden weak_library reexport_library needed_library bundle_loader "
     "filelist order_file alias_list exported_symbols_list unexported_symbols_list reexported_symbols_list "
     "allow-undefined-file",
     equals | next, Input},
    {"Map map out-implib output-def dependency-file pdb reproduce why-extract print-archive-stats "
     "print-symbol-order time-trace-file opt-remarks-filename dependency_info",
     equals | next, Output},
    {"time-trace print-symbol-counts plugin-opt=stats-file", equals, Output},
    {"l", joined | next, std::nullopt},
    {"rpath R soname h e entry u undefined require-defined y trace-symbol z m o b format defsym wrap init "
     "fini "
     "dynamic-linker I f auxiliary filter audit depaudit exclude-libs exclude-symbols export "
     "export-dynamic-symbol "
     "section-start hash-style subsystem stack heap image-base install_name framework weak_framework "
     "exported_symbol unexported_symbol U arch mllvm plugin-opt Ttext Tdata Tbss Ttext-segment "
     "Trodata-segment "
     "Tldata-segment",
     equals | next, std::nullopt},
};

constexpr Options d_options[] = {
    {"I J", joined | next | equals | list, SearchFolder},
    {"P-I P=-I Xcc=-I", joined, SearchFolder},
    {"conf fprofile-use fprofile-instr-use fprofile-sample-use fsanitize-blacklist plugin", equals, Input},
    {"d-version d-debug L Xcc", equals | next, std::nullopt},
};

constexpr Options pascal_options[] = {
    {"Fu Fi Fo I", joined | list, SearchFolder},
    {"Fl", joined | list, LibraryFolder},
    {"Fr FD FL", joined, SearchedInput},
    {"d u", joined, std::nullopt},
};

struct Match {
  const Options* options = nullptr;
  size_t name_end = 0;
  std::optional<size_t> value;  // where it starts, if it is in the same word
};

// The option with the longest name that fits. A name that ends in `*` stands for all that start so.
Match match_option(std::string_view word, std::span<const Options> table) {
  const size_t dashes = word.starts_with("--") ? 2 : 1;
  const std::string_view bare = word.substr(dashes);
  Match best;
  for (const Options& options : table) {
    for (std::string_view names = options.names; !names.empty();) {
      std::string_view name = names.substr(0, names.find(' '));
      names.remove_prefix(std::min(name.size() + 1, names.size()));
      if (name.ends_with('*') && bare.starts_with(name.substr(0, name.size() - 1)))
        name = bare.substr(0, bare.find('='));
      const size_t end = dashes + name.size();
      if (!bare.starts_with(name) || end <= best.name_end) continue;
      if (end == word.size()) {
        best = {&options, end, std::nullopt};
      } else if (word[end] == '=' && (options.forms & equals) != 0) {
        best = {&options, end, end + 1};
      } else if ((options.forms & joined) != 0 && dashes == 1) {
        best = {&options, end, end};
      }
    }
  }
  return best;
}

bool is_object_or_library(std::string_view path) {
  constexpr std::string_view endings[] = {".o", ".obj", ".a", ".lib", ".so", ".dylib", ".tbd", ".res"};
  return std::ranges::count(endings, base::extension(path)) > 0;
}

// Reads the arguments of one program, each of which is a word or a part of one.
class Reader {
 public:
  Reader(const std::vector<std::string>& words, std::vector<FlagPath>& found,
         std::vector<std::span<const Options>> tables, std::string_view list_separator = ":")
      : words_(words), found_(found), tables_(std::move(tables)), list_separator_(list_separator) {}

  bool awaits_value() const { return awaited_ != nullptr; }

  // False if it is neither an option of the table, nor the value of one, nor a response file.
  bool read_known(const FlagPath& argument) {
    const std::string_view text = argument.in(words_);
    if (awaited_ != nullptr) {
      add_value(argument, 0, *std::exchange(awaited_, nullptr));
      return true;
    }
    if (text.starts_with('@')) {
      add(argument, 1, text.size(), ResponseFile);
      return true;
    }
    if (!text.starts_with('-')) return false;
    return std::ranges::any_of(tables_, [&](std::span<const Options> table) {
      const Match match = match_option(text, table);
      if (match.value) add_value(argument, *match.value, *match.options);
      if (match.options != nullptr && !match.value && (match.options->forms & next) != 0)
        awaited_ = match.options;
      return match.options != nullptr;
    });
  }

  void read(const FlagPath& argument) {
    if (read_known(argument)) return;
    const std::string_view text = argument.in(words_);
    if (!text.starts_with('-')) {
      add(argument, 0, text.size(), is_object_or_library(text) ? Input : SearchedInput);
    } else if (const size_t sign = text.rfind('='); sign != std::string_view::npos) {
      add(argument, sign + 1, text.size(), UnknownArgument);
    }
  }

 private:
  void add(const FlagPath& argument, size_t start, size_t end, PathUse use) {
    const std::string_view path = argument.in(words_).substr(start, end - start);
    if (path.empty() || path == "-" || path.starts_with('=') || path.starts_with("$SYSROOT")) return;
    found_.push_back({argument.word, argument.start + start, path.size(), use});
  }

  void add_value(const FlagPath& argument, size_t start, const Options& options) {
    if (!options.use) return;
    const std::string_view text = argument.in(words_);
    const std::string_view ends = (options.forms & mapping) != 0 ? "="
                                  : (options.forms & list) != 0  ? list_separator_
                                                                 : "";
    do {
      const size_t end = std::min(text.find_first_of(ends, start), text.size());
      add(argument, start, end, *options.use);
      start = end + 1;
    } while ((options.forms & list) != 0 && start < text.size());
  }

  const std::vector<std::string>& words_;
  std::vector<FlagPath>& found_;
  std::vector<std::span<const Options>> tables_;
  std::string_view list_separator_;
  const Options* awaited_ = nullptr;
};

enum class Stage : uint8_t { Preprocessor, FrontEnd, Assembler, Linker };

// How a C compiler is told to hand words on: as a list with commas, joined, or as the next word.
constexpr std::pair<std::string_view, Stage> handing_on[] = {
    {"-Wp,", Stage::Preprocessor},
    {"-Xpreprocessor", Stage::Preprocessor},
    {"-Xclang", Stage::FrontEnd},
    {"-Xclang=", Stage::FrontEnd},
    {"-Wa,", Stage::Assembler},
    {"-Xassembler", Stage::Assembler},
    {"--for-assembler", Stage::Assembler},
    {"--for-assembler=", Stage::Assembler},
    {"-Wl,", Stage::Linker},
    {"-Xlinker", Stage::Linker},
    {"--for-linker", Stage::Linker},
    {"--for-linker=", Stage::Linker},
};

const std::pair<std::string_view, Stage>* hands_on(std::string_view word) {
  const auto* found = std::ranges::find_if(handing_on, [&](const auto& option) {
    const bool is_joined = option.first.ends_with(',') || option.first.ends_with('=');
    return is_joined ? word.starts_with(option.first) : word == option.first;
  });
  return found == std::end(handing_on) ? nullptr : found;
}

void read_c_flags(const std::vector<std::string>& words, bool links, std::vector<FlagPath>& found) {
  Reader compiler(words, found, {compiler_options});
  Reader stages[] = {{words, found, {preprocessor_options, compiler_options}},
                     {words, found, {compiler_options}},
                     {words, found, {assembler_options}},
                     {words, found, {linker_options}}};
  Reader& linker = stages[static_cast<size_t>(Stage::Linker)];
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const FlagPath whole{i, 0, word.size()};
    const auto* option = compiler.awaits_value() ? nullptr : hands_on(word);
    if (option == nullptr) {
      // The linker gets the files of a link line, in their places among the words that are handed on.
      if (!links) {
        compiler.read(whole);
      } else if (linker.awaits_value() || !compiler.read_known(whole)) {
        linker.read(whole);
      }
      continue;
    }
    Reader& stage = stages[static_cast<size_t>(option->second)];
    size_t start = option->first.size();
    if (option->first.ends_with(',')) {
      for (size_t end = 0; start < word.size(); start = end + 1) {
        end = std::min(word.find(',', start), word.size());
        stage.read({i, start, end - start});
      }
    } else if (option->first.ends_with('=')) {
      stage.read({i, start, word.size() - start});
    } else if (++i < words.size()) {
      stage.read({i, 0, words[i].size()});
    }
  }
}

void read_pascal_flags(const std::vector<std::string>& words, std::vector<FlagPath>& found) {
  Reader compiler(words, found, {pascal_options}, ";");
  Reader linker(words, found, {linker_options});
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.starts_with('@')) {
      found.push_back({i, 1, word.size() - 1, Input});  // a configuration file, with a syntax of its own
    } else if (!word.starts_with("-k")) {
      compiler.read({i, 0, word.size()});
    } else {
      for (size_t start = 2, end = 0; start < word.size(); start = end + 1) {
        end = std::min(word.find(' ', start), word.size());
        if (end > start) linker.read({i, start, end - start});
      }
    }
  }
}

}  // namespace

std::vector<FlagPath> paths_in_flags(const std::vector<std::string>& words, FlagsOf tool) {
  std::vector<FlagPath> found;
  if (tool == FlagsOf::Pascal) {
    read_pascal_flags(words, found);
  } else if (tool == FlagsOf::D) {
    Reader compiler(words, found, {d_options});
    for (size_t i = 0; i < words.size(); ++i) compiler.read({i, 0, words[i].size()});
  } else {
    read_c_flags(words, tool == FlagsOf::Link, found);
  }
  return found;
}

std::vector<std::string> with_response_file(std::string_view before, const std::string& word,
                                            const FlagPath& file, const std::vector<std::string>& content) {
  if (file.start > 1) {
    const auto has_comma = [](const std::string& inner) { return base::contains(inner, ","); };
    if (!word.starts_with("-W") || content.empty() || std::ranges::any_of(content, has_comma)) return {};
    return {word.substr(0, file.start - 1) + base::join_words(content, ",") +
            word.substr(file.start + file.size)};
  }
  const auto* option = hands_on(before);
  const bool is_handed_on = option != nullptr && option->first == before;
  std::vector<std::string> words;
  for (const std::string& inner : content) {
    if (is_handed_on && !words.empty()) words.emplace_back(before);
    words.push_back(inner);
  }
  return words;
}

}  // namespace actions
