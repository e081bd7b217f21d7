#include "actions/precompile/include_folders.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "actions/path_flags.h"
#include "base/path.h"

namespace actions {
namespace {

using base::FileType;
using precompile::in_view;
using precompile::Line;
using sandbox::Node;
using Nodes = std::vector<const Node*>;

constexpr size_t long_path = 24;

struct Folder {
  const Node* node = nullptr;
  std::optional<size_t> word;  // of its "-IFOLDER", if it may be left out
  bool stays = false;
};

// Those that may be left out come in the order of the search. None if the search is unusual, or if the
// command itself goes into the object.
std::vector<Folder> folders_in(const std::vector<std::string>& words, const engine::Action& compile,
                               sandbox::View& view, Nodes& seen) {
  const auto is_unusual = [](const std::string& word) {
    return word == "-I-" || word == "-v" || word.starts_with('@') || base::contains(word, "record-");
  };
  if (std::ranges::any_of(words, is_unusual)) return {};
  std::vector<Folder> folders;
  std::map<const Node*, int> times_named;
  for (const FlagPath& path : paths_in_flags(words, FlagsOf::Compile)) {
    if (!path.is_folder()) continue;
    const sandbox::Walk end = view.walk(in_view(compile, path.in(words)), true, seen);
    const Node& node = *end.node;
    if (end.error != 0 || node.type != FileType::Folder || node.role != Node::Role::Mounted ||
        node.in(sandbox::Mount::Kind::Sealed))
      continue;
    ++times_named[&node];
    // A compiler may pass over a folder of this machine, as it does over one that two flags name.
    const bool is_plain = words[path.word].starts_with("-I") && !words[path.word - 1].starts_with("-X") &&
                          !node.is_outside_work_folder();
    folders.push_back({&node, is_plain ? std::optional(path.word) : std::nullopt});
  }
  for (Folder& folder : folders) {
    if (times_named[folder.node] > 1) folder.word.reset();
  }
  return folders;
}

// Marks the folders that stay. It follows every #include, whatever conditional that stands in.
class IncludeScanner {
 public:
  IncludeScanner(std::vector<Folder>& folders, sandbox::View& view, precompile::SourceCache& sources,
                 engine::Discovery& discovery)
      : folders_(folders), view_(view), sources_(sources), discovery_(discovery) {}

  // False if a name cannot be told.
  bool follow(const engine::Action& compile) {
    add_file(compile.reads.front());
    for (const FlagPath& path : paths_in_flags(compile.arguments, FlagsOf::Compile)) {
      const std::string_view name = path.in(compile.arguments);
      if (path.use == PathUse::Header && !add_file(in_view(compile, name)) && !search(name, false))
        return false;
    }
    while (!left_.empty()) {
      const Node& file = *left_.back();
      left_.pop_back();
      if (file.size() > precompile::most_file_bytes) return false;
      const auto text = sources_.text_of(file, view_);
      discovery_.is_repeatable &= text != nullptr;
      if (!text || !std::ranges::all_of(text->lines(), [&](const Line& line) { return follow(line, file); }))
        return false;
    }
    return true;
  }

 private:
  bool add_file(const std::string& path) {
    const sandbox::Walk end = view_.walk(path, true, discovery_.consulted);
    const bool is_file =
        end.error == 0 && end.node->type == FileType::File && end.node->role == Node::Role::Mounted;
    if (is_file && !end.node->in(sandbox::Mount::Kind::Sealed) && files_.insert(end.node).second)
      left_.push_back(end.node);
    return is_file;
  }

  bool follow(const Line& line, const Node& file) {
    const bool is_include = line.kind == Line::Kind::Include;
    if (is_include && (line.tokens.empty() || line.tokens.front().is_name())) return false;
    if (!is_include && line.kind != Line::Kind::If && line.kind != Line::Kind::Other) return true;
    return std::ranges::all_of(line.tokens, [&](const precompile::Token& token) {
      const std::string_view name = precompile::unquoted(token.text);
      if (token.kind != precompile::Token::Kind::Quoted || name.empty()) return true;
      return (is_include && token.text.front() == '"' && add_file(base::join(file.parent->path, name))) ||
             search(name, !is_include);
    });
  }

  // #include_next may find the name in any folder.
  bool search(std::string_view name, bool goes_on) {
    if (!names_.emplace(name, goes_on).second) return true;
    std::string_view rest = name;
    const std::string_view first = base::pop_name(rest);
    if (first.empty() || first == "." || first == ".." || base::contains(rest, "..")) return false;
    bool is_found = false;
    for (Folder& folder : folders_) {
      if (is_found && folder.word) continue;
      if (discovery_.consulted.emplace_back(&view_.child(*folder.node, first))->type == FileType::Absent)
        continue;
      folder.stays = true;
      is_found |= add_file(base::join(folder.node->path, name)) && folder.word && !goes_on;
    }
    return true;
  }

  std::vector<Folder>& folders_;
  sandbox::View& view_;
  precompile::SourceCache& sources_;
  engine::Discovery& discovery_;
  std::set<std::pair<std::string, bool>> names_;
  std::unordered_set<const Node*> files_;
  Nodes left_;
};

// A name that was asked of a folder would first have been asked of each that was left out before it.
bool finds_the_same(const std::vector<Folder>& folders, sandbox::View& view,
                    const sandbox::Observation& observation, Nodes& consulted) {
  if (!observation.complete || observation.assumed) return false;
  std::unordered_map<const Node*, size_t> places;
  for (size_t place = 0; place < folders.size(); ++place) {
    if (folders[place].stays) places[folders[place].node] = place;
  }
  std::map<std::string_view, size_t> last_asked;
  for (const Node* node : observation.looked_at) {
    for (; node != node->parent; node = node->parent) {
      const auto place = places.find(node->parent);
      if (place == places.end()) continue;
      size_t& last = last_asked[base::basename(node->path)];
      last = std::max(last, place->second);
    }
  }
  bool is_same = true;
  for (const auto& [name, last] : last_asked) {
    for (const Folder& folder : std::span(folders).first(last)) {
      if (!folder.stays)
        is_same &= consulted.emplace_back(&view.child(*folder.node, name))->type == FileType::Absent;
    }
  }
  return is_same;
}

class IncludePathDiscovery : public engine::InputDiscovery {
 public:
  std::string_view identity() const override { return include_path_identity; }

  engine::Discovery discover(const engine::Action& compile, sandbox::View& view) const override {
    engine::Discovery discovery;
    shorten_include_path(compile, view, sources_, discovery);
    return discovery;
  }

 private:
  mutable precompile::SourceCache sources_;
};

}  // namespace

bool has_long_include_path(const engine::Action& compile) {
  const auto is_folder = [](const std::string& word) { return word.starts_with("-I"); };
  return compile.arguments.size() > long_path &&
         std::ranges::count_if(compile.arguments, is_folder) >= std::ptrdiff_t{long_path};
}

void shorten_include_path(const engine::Action& compile, sandbox::View& view,
                          precompile::SourceCache& sources, engine::Discovery& discovery) {
  if (!has_long_include_path(compile)) return;
  std::vector<std::string> words = discovery.arguments.empty() ? compile.arguments : discovery.arguments;
  std::vector<Folder> folders = folders_in(words, compile, view, discovery.consulted);
  if (folders.size() < long_path || !IncludeScanner(folders, view, sources, discovery).follow(compile))
    return;
  std::erase_if(folders, [](const Folder& folder) { return !folder.word; });
  if (folders.empty()) return;
  folders.front().stays = folders.back().stays = true;
  if (std::ranges::all_of(folders, &Folder::stays)) return;
  for (const Folder& folder : folders | std::views::reverse) {
    if (!folder.stays) words.erase(words.begin() + static_cast<std::ptrdiff_t>(*folder.word));
  }
  discovery.arguments = std::move(words);
  discovery.checks.emplace_back([folders, &view](const engine::DiscoveredRun& run, Nodes& consulted) {
    return finds_the_same(folders, view, run.observation, consulted);
  });
}

std::unique_ptr<const engine::InputDiscovery> make_include_path_discovery() {
  return std::make_unique<const IncludePathDiscovery>();
}

}  // namespace actions
