#include "actions/precompile/command_parts.h"

#include <algorithm>
#include <array>
#include <span>

#include "actions/foreign/paths.h"
#include "actions/paths.h"
#include "base/filesystem.h"
#include "base/text.h"

namespace actions::precompile {
namespace {

using Starts = std::span<const std::string_view>;

// These put more than the unit uses into the object, bring headers of their own, search in other ways, or
// depend on their place among the other flags.
constexpr std::string_view unsafe_flags[] = {"-Ofast",
                                             "-Wp,",
                                             "-Wsystem-headers",
                                             "-Werror=system-headers",
                                             "-fcoverage-mapping",
                                             "-fcxx-modules",
                                             "-fdebug-macro",
                                             "-fdelayed-template-parsing",
                                             "-fembed",
                                             "-femit-all-decls",
                                             "-fkeep",
                                             "-fmodule",
                                             "-fms-compatibility",
                                             "-fno-eliminate-unused-debug-types",
                                             "-fpch",
                                             "-fplugin",
                                             "-fprebuilt",
                                             "-frecord",
                                             "-fsyntax-only",
                                             "-g3",
                                             "-ggdb3",
                                             "-gmodules",
                                             "-grecord",
                                             "-mllvm"};

constexpr std::string_view language_flags[] = {
    "-f",    "-m",       "-O",        "-g",         "-std=",          "--std=",
    "-ansi", "-pthread", "--target=", "--sysroot=", "--driver-mode=", "--no-default-config"};

constexpr std::string_view idle_flags[] = {"-W",
                                           "-pedantic",
                                           "-pipe",
                                           "-Qunused-arguments",
                                           "-stdlib=libc++",
                                           "--param=",
                                           "--start-no-unused-arguments",
                                           "--end-no-unused-arguments",
                                           "-fdebug-prefix-map=",
                                           "-fdiagnostics-",
                                           "-fcolor-diagnostics"};

bool starts_with_any(std::string_view word, Starts starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

// Of each of these families only the last flag counts, so commands that end alike share their headers.
std::optional<size_t> family_of(std::string_view word) {
  if (word.starts_with("-O")) return 0;
  if (word.starts_with("-std=") || word.starts_with("--std=") || word == "-ansi") return 1;
  if (word == "-g" || word == "-g0") return 2;
  const std::string lower = base::lower_case(word);
  if (lower == "-fpic" || lower == "-fpie" || lower == "-fno-pic" || lower == "-fno-pie") return 3;
  return std::nullopt;
}

bool is_in_toolchain(std::string_view folder) {
  return base::below(toolchain_folder, folder) || base::below(in_sandbox(toolchain_folder), folder);
}

class Splitter {
 public:
  explicit Splitter(const Words& command) : command_(command) {
    const Words program{command.at(0), command.at(1)};
    for (Words* words : {&parts_.for_standard_headers, &parts_.for_other_headers,
                         &parts_.after_standard_headers, &parts_.after_other_headers})
      *words = program;
  }

  std::optional<CommandParts> split() && {
    while (at_ < command_.size()) {
      const size_t first = at_;
      const std::optional<Role> role = read_flag();
      if (!role) return std::nullopt;
      const auto words = std::span(command_).subspan(first, at_ - first);
      const bool is_macro = role == Role::StandardMacro || role == Role::OwnMacro;
      if (role == Role::Language || role == Role::StandardMacro)
        base::append(parts_.for_standard_headers, words);
      if (role != Role::Unit) base::append(parts_.for_other_headers, words);
      if (role != Role::StandardMacro) base::append(parts_.after_standard_headers, words);
      if (!is_macro) base::append(parts_.after_other_headers, words);
    }
    if (sources_ != 1) return std::nullopt;
    for (const std::string& flag : last_of_family_) {
      if (!flag.empty()) parts_.for_standard_headers.push_back(flag);
    }
    order_folders();
    return std::move(parts_);
  }

 private:
  enum class Role : uint8_t { Unit, Language, StandardMacro, OwnMacro, Other };

  // What follows the option, in its word or as the next.
  std::optional<std::string> value_of(std::string_view option) {
    const std::string& word = command_[at_];
    if (!word.starts_with(option) || (word == option && at_ + 1 == command_.size())) return std::nullopt;
    at_ += word == option ? 2 : 1;
    return word == option ? command_[at_ - 1] : word.substr(option.size());
  }

  std::optional<Role> read_flag() {
    using Kind = SearchFolder::Kind;
    constexpr std::pair<std::string_view, Kind> folder_options[] = {{"-iquote", Kind::Quoted},
                                                                    {"-I", Kind::Plain},
                                                                    {"-isystem", Kind::System},
                                                                    {"-idirafter", Kind::After}};
    for (const auto& [option, kind] : folder_options) {
      const std::optional<std::string> folder = value_of(option);
      if (!folder) continue;
      if (folder->empty() || folder->find_first_of("-=$") == 0) return std::nullopt;
      parts_.folders.push_back({kind, *folder});
      return is_in_toolchain(*folder) ? Role::Language : Role::Other;
    }
    if (const std::optional<std::string> macro = value_of("-D")) return add_macro(*macro, false);
    if (const std::optional<std::string> macro = value_of("-U")) return add_macro(*macro, true);
    if (command_[at_] == "-o" && value_of("-o")) return Role::Unit;
    if (command_[at_] == "-target" && value_of("-target")) return Role::Language;
    if (command_[at_] == "-include") {
      parts_.forced_includes.push_back(value_of("-include").value_or(""));
      return parts_.forced_includes.back().empty() ? std::nullopt : std::optional(Role::Other);
    }
    return read_word(command_[at_++]);
  }

  std::optional<Role> read_word(const std::string& word) {
    if (word.starts_with('@') || starts_with_any(word, unsafe_flags)) return std::nullopt;
    if (!word.starts_with('-')) {
      ++sources_;
      parts_.source = word;
    }
    if (word == "-c" || !word.starts_with('-')) return Role::Unit;
    parts_.asks_for_warnings |= word.starts_with("-pedantic") ||
                                (word.starts_with("-W") && !word.starts_with("-Wno-") && word != "-Werror");
    parts_.puts_paths_in_data |= word.starts_with("-fsanitize") || word.starts_with("-ffile-prefix-map") ||
                                 word.starts_with("-fmacro-prefix-map");
    if (const std::optional<size_t> family = family_of(word)) {
      last_of_family_.at(*family) = word;
      return Role::Other;
    }
    // The last two decide whether __DEPRECATED is defined.
    if (word == "-nostdinc" || word == "-Wdeprecated" || word == "-Wno-deprecated") return Role::Language;
    if (word == "-w" || starts_with_any(word, idle_flags)) return Role::Other;
    return starts_with_any(word, language_flags) ? std::optional(Role::Language) : std::nullopt;
  }

  // A standard header is configured by reserved names. The scan finds out if it uses any other.
  Role add_macro(std::string text, bool undefines) {
    const size_t equals = text.find('=');
    if (text.starts_with('_') || text.substr(0, equals) == "NDEBUG") return Role::StandardMacro;
    if (equals != std::string::npos) text[equals] = ' ';
    parts_.macros.push_back({equals != std::string::npos || undefines ? text : text + " 1", undefines});
    return Role::OwnMacro;
  }

  // A folder that is also a system folder is searched only as that.
  void order_folders() {
    std::vector<SearchFolder>& folders = parts_.folders;
    std::ranges::stable_sort(folders, {}, &SearchFolder::kind);
    Words system;
    for (const SearchFolder& folder : folders) {
      if (folder.kind >= SearchFolder::Kind::System) system.push_back(base::normal_path(folder.path));
    }
    std::ranges::sort(system);
    std::erase_if(folders, [&](const SearchFolder& folder) {
      return folder.kind == SearchFolder::Kind::Plain &&
             std::ranges::binary_search(system, base::normal_path(folder.path));
    });
  }

  const Words& command_;
  size_t at_ = 2;  // after "zig clang"
  CommandParts parts_;
  std::array<std::string, 4> last_of_family_;
  int sources_ = 0;
};

}  // namespace

std::optional<CommandParts> take_apart(const Words& command) { return Splitter(command).split(); }

}  // namespace actions::precompile
