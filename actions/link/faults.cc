#include "actions/link/faults.h"

#include <cxxabi.h>

#include <charconv>
#include <cstdlib>
#include <memory>
#include <set>

#include "base/text.h"

namespace actions {
namespace {

using Kind = LinkFault::Kind;

struct Phrase {
  std::string_view before;  // the name
  Kind kind;
};

constexpr Phrase phrases[] = {
    {"undefined symbol: ", Kind::Undefined},
    {"undefined hidden symbol: ", Kind::Undefined},
    {"undefined reference to `", Kind::Undefined},
    {"symbol not found: ", Kind::Undefined},
    {"assignment of 'global' to symbol '", Kind::Undefined},
    {"required symbol `", Kind::Undefined},
    {"undefined symbol `", Kind::Undefined},
    {"undefined base symbol '", Kind::Undefined},
    {"duplicate symbol: ", Kind::Duplicate},
    {"multiple definition of `", Kind::Duplicate},
    {"unable to find library -l", Kind::NoLibrary},
    {"cannot find -l", Kind::NoLibrary},
    {"library not found for -l", Kind::NoLibrary},
};

// From "a.c:3", "a.c:3 (src/a.c:3)" or "ld: src/a.c:3: ".
void read_place(std::string_view text, LinkFault& fault) {
  if (text.ends_with(": ")) text.remove_suffix(2);
  if (const size_t open = text.rfind(" ("); text.ends_with(')') && open != std::string_view::npos)
    text = text.substr(open + 2, text.size() - open - 3);
  if (const size_t tool = text.rfind(": "); tool != std::string_view::npos) text.remove_prefix(tool + 2);
  const size_t colon = text.rfind(':');
  uint32_t line = 0;
  if (colon == std::string_view::npos ||
      std::from_chars(text.begin() + colon + 1, text.end(), line).ptr != text.end() || line == 0)
    return;
  text = text.substr(0, colon);
  for (const std::string_view folder : {"/proc/self/cwd/", "./"}) {
    if (text.starts_with(folder)) text.remove_prefix(folder.size());
  }
  fault.file = text;
  fault.line = line;
}

}  // namespace

std::vector<LinkFault> read_link_faults(std::string_view log, Format format) {
  std::vector<LinkFault> faults;
  std::set<std::pair<Kind, std::string_view>> seen;
  while (!log.empty()) {
    const std::string_view line = base::pop_line(log);
    for (const std::string_view lead : {">>> referenced by ", ">>> defined at "}) {
      if (!line.starts_with(lead) || faults.empty()) continue;
      if (faults.back().line == 0 || faults.back().kind == Kind::Duplicate)
        read_place(line.substr(lead.size()), faults.back());
    }
    for (const Phrase& phrase : phrases) {
      const size_t at = line.find(phrase.before);
      if (at == std::string_view::npos) continue;
      std::string_view name = line.substr(at + phrase.before.size());
      for (const std::string_view lead : {"__declspec(dllimport) ", "__imp_"}) {
        if (name.starts_with(lead)) name.remove_prefix(lead.size());
      }
      name = name.substr(0, std::min(name.find('\''), name.find(": ")));
      if (format == Format::MachO && phrase.kind != Kind::NoLibrary && name.starts_with('_'))
        name.remove_prefix(1);
      if (name == "__main_void" || name == "__main_argc_argv" || name == "WinMain") name = "main";
      if (seen.emplace(phrase.kind, name).second)
        read_place(line.substr(0, at), faults.emplace_back(phrase.kind, std::string(name)));
      break;
    }
  }
  return faults;
}

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string identifier_of(std::string_view symbol) {
  std::string name;
  int depth = 0;
  for (const char c : base::replace_all(demangled(symbol), "(anonymous namespace)", "")) {
    if (c == '(' && depth == 0) break;
    if (c == '<' || c == '[') ++depth;
    if (depth == 0) name = c == ':' || c == ' ' ? "" : name + c;
    if (c == '>' || c == ']') --depth;
  }
  return name;
}

}  // namespace actions
