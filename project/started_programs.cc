#include "project/started_programs.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/parse.h"

namespace project {
namespace {

bool is_in_name(char c) { return is_valid_name(std::string{'a', c}); }

// Where the next name starts, after its prefix. "me@bin/x" has none.
size_t find_name(std::string_view word, size_t from) {
  for (size_t at = from; (at = word.find(program_prefix, at)) != std::string_view::npos; ++at) {
    if (at == 0 || !is_in_name(word[at - 1])) return at + program_prefix.size();
  }
  return std::string_view::npos;
}

// What the text starts with: "PACKAGE:NAME" if it may, and then "NAME".
std::vector<std::string_view> names_at(std::string_view text) {
  const auto end_of = [&](size_t start) {
    return size_t(std::find_if_not(text.begin() + start, text.end(), is_in_name) - text.begin());
  };
  const size_t first = end_of(0);
  if (first + 1 < text.size() && text[first] == ':' && is_in_name(text[first + 1]))
    return {text.substr(0, end_of(first + 1)), text.substr(0, first)};
  return {text.substr(0, first)};
}

bool has_tree_of_that_name(const Package& package) {
  return std::ranges::any_of(package.manifest.trees,
                             [](const VendorTree& tree) { return tree.name.value == "bin"; });
}

const Target* find_program(std::string_view name, const Target& test, const TargetGraph& graph) {
  const bool has_package = base::contains(name, ":");
  for (const Target* program : has_package ? graph.programs() : test.siblings->programs) {
    if (program->is(ProgramKind::Bin) &&
        (has_package ? name.ends_with(program->name.value) && program->full_name() == name
                     : program->name.value == name))
      return program;
  }
  return nullptr;
}

// For a name that is not in the graph.
bool is_turned_off(std::string_view name, const Target& test, const TargetGraph& graph) {
  const size_t colon = name.find(':');
  const std::string_view package =
      colon == std::string_view::npos ? std::string_view(test.package().name()) : name.substr(0, colon);
  const std::deque<Package>& all = graph.packages().all;
  const auto owner = std::ranges::find(all, package, &Package::name);
  if (owner == all.end()) {
    return std::ranges::any_of(test.package().manifest.dependencies,
                               [&](const Dependency& each) { return each.name.value == package; });
  }
  return std::ranges::any_of(owner->manifest.programs, [&](const Program& program) {
    return program.kind == ProgramKind::Bin && program.name.value == name.substr(colon + 1) &&
           missing_feature(
               add_up(owner->manifest, program.layers, layers_for(test.owner->platform, owner->features)),
               *owner) != nullptr;
  });
}

[[noreturn]] void refuse_unknown(std::string_view name, const base::Span& span, const Target& test,
                                 const TargetGraph& graph) {
  std::vector<std::string> known;
  std::string meant;
  for (const Target* program : graph.programs()) {
    if (!program->is(ProgramKind::Bin)) continue;
    known.push_back(std::string(program_prefix) +
                    (program->owner == test.owner ? program->name.value : program->full_name()));
    if (program->name.value == name) meant = known.back();
  }
  const std::string written = std::string(program_prefix).append(name);
  throw base::Error("PKG0021", fmt::format("'{}' names no program", written),
                    choices_for(meant.empty() ? written : meant, known, "add a [bin.NAME] of that name"),
                    span);
}

}  // namespace

std::optional<StartedPrograms> find_started_programs(const Target& test, const TargetGraph& graph) {
  const Native& keys = test.keys;
  if (!keys.command.empty() && !keys.sources.empty()) {
    throw base::Error("PKG0002", fmt::format("[{}] has both `command` and `sources`", test.table()),
                      "keep one: move the sources to a [bin.NAME], and name that as \"@bin/NAME\"",
                      keys.command.front().span);
  }
  const bool has_tree = has_tree_of_that_name(test.package());
  Texts words = keys.command;
  base::append(words, keys.args);
  if (!has_tree) base::append(words, keys.data);
  for (const auto& [name, value] : keys.env) words.push_back({value, test.name.span});

  StartedPrograms started;
  for (const Text& word : words) {
    for (size_t at = 0; (at = find_name(word.value, at)) != std::string::npos;) {
      const std::vector<std::string_view> names = names_at(std::string_view(word.value).substr(at));
      const auto known = std::ranges::find_if(
          names, [&](std::string_view name) { return find_program(name, test, graph) != nullptr; });
      if (known != names.end()) {
        started.emplace(*known, find_program(*known, test, graph));
      } else if (is_turned_off(names.front(), test, graph)) {
        return std::nullopt;
      } else if (!has_tree) {
        refuse_unknown(names.front(), word.span, test, graph);
      }
    }
  }
  return started;
}

std::string with_programs(std::string_view word, const Target& test,
                          const std::function<std::string(const Target&)>& spell) {
  std::string text;
  size_t done = 0;
  for (size_t at = 0; (at = find_name(word, at)) != std::string_view::npos;) {
    for (const std::string_view name : names_at(word.substr(at))) {
      const auto found = test.started.find(name);
      if (found == test.started.end()) continue;
      text.append(word.substr(done, at - program_prefix.size() - done)).append(spell(*found->second));
      done = at += name.size();
      break;
    }
  }
  return text.append(word.substr(done));
}

const Target* program_in_data(const Text& entry, const Target& test) {
  if (!entry.value.starts_with(program_prefix) || has_tree_of_that_name(test.package())) return nullptr;
  const auto found = test.started.find(std::string_view(entry.value).substr(program_prefix.size()));
  return found == test.started.end() ? nullptr : found->second;
}

}  // namespace project
