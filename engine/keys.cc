#include "engine/keys.h"

#include <algorithm>

#include "base/bytes.h"
#include "engine/discovery.h"

namespace engine {
namespace {

using base::FileType;
using sandbox::Mount;
using sandbox::Node;

// Changes whenever the same action would be given another sandbox, or its key another meaning.
constexpr std::string_view key_version = "tenon action 3";

FileInfo file_info_of(std::string_view path, const Node* node, sandbox::View& view) {
  if (node == nullptr) return {path};
  if (node->in(Mount::Kind::Sealed))
    return {.path = path, .type = FileType::File, .executable = node->executable, .sealed = true};
  FileInfo file{path, node->type};
  if (file.type == FileType::Link) file.target = node->target;
  if (file.type == FileType::File) {
    file.executable = node->executable;
    file.digest = view.digest(*node);
  }
  return file;
}

void hash(const FileInfo& file, base::Writer& key) {
  key.text(file.path).flag(file.sealed);
  if (file.sealed) return;
  key.choice(file.type).flag(file.listed);
  if (file.type == FileType::Link) key.text(file.target);
  if (file.type == FileType::File || file.listed) key.flag(file.executable).digest(file.digest);
}

using Values = std::span<const std::string_view>;

class HashingSink {
 public:
  HashingSink() { key_.text(key_version); }

  void command(const Action& action) { key_.texts(action.arguments).texts(action.environment); }
  void view(const PreparedView& view) { key_.digest(view.settings_digest()); }
  void setting(std::string_view /*name*/, Values values) {
    key_.number(values.size());
    for (const std::string_view value : values) key_.text(value);
  }
  void input(const FileInfo& file) { hash(file, key_.flag(true)); }
  void source(const FileInfo& file) { hash(file, key_.flag(false)); }

  base::Digest digest() const { return base::Digest::of(key_.bytes()); }

 private:
  base::Writer key_;
};

struct RecordingSink {
  void command(const Action& action) {
    parts.arguments = action.arguments;
    parts.environment = action.environment;
  }
  void view(const PreparedView& view) {
    for (const auto& [name, values] : view.settings())
      setting(name, std::vector<std::string_view>(values.begin(), values.end()));
  }
  void setting(std::string_view name, Values values) {
    const std::string lines = base::join_words({values.begin(), values.end()}, "\n");
    if (!lines.empty()) parts.settings.push_back(std::string(name) + "=" + lines);
  }
  void input(const FileInfo& file) { parts.inputs.push_back(file); }
  void source(const FileInfo& file) { parts.sources.push_back(file.path); }

  KeyParts parts;
};

// All that a first key covers. Whatever can change a result, and is no file of the view, belongs here.
template <class Sink>
void describe(const KeyedAction& keyed, Sink& sink) {
  const Action& action = keyed.action;
  const Policy& policy = action.policy;
  const auto setting = [&](std::string_view name, std::string_view value) {
    sink.setting(name, {&value, 1});
  };
  std::vector<std::string_view> names;
  const auto outputs = [&](std::string_view name, bool Output::* having) {
    names.clear();
    for (const Output& output : action.outputs) {
      if (having == nullptr || output.*having) names.push_back(output.name);
    }
    sink.setting(name, names);
  };

  sink.command(action);
  sink.view(*keyed.view);
  setting("platform", keyed.runner_identity);
  setting("folder", action.folder);
  setting("standard input", action.input);
  setting("standard output", action.output);
  setting("salt", action.salt.empty() ? "" : base::Digest::of(action.salt).hex());
  setting("timeout", policy.timeout.count() == 0 ? "" : std::to_string(policy.timeout.count()) + " ms");
  setting("is a program", policy.is_program ? "yes" : "");
  setting("compares times", policy.compares_times ? "yes" : "");
  setting("may fail", policy.may_fail ? "yes" : "");
  setting("searches", policy.searches ? "yes" : "");
  if (policy.has_fixed_paths)
    setting("fixed paths", policy.ignores_sizes ? "yes, and it ignores sizes" : "yes");
  if (action.discovery != nullptr) setting("discovery", action.discovery->identity());
  if (policy.has_distinct_times) setting("distinct times", "yes");
  if (!policy.expected_files.empty()) {
    names.assign(policy.expected_files.begin(), policy.expected_files.end());
    sink.setting("expected files", names);
  }
  for (const ReportRequest& request : policy.report_requests) {
    names = {request.mark};
    names.insert(names.end(), request.environment.begin(), request.environment.end());
    names.insert(names.end(), request.arguments.begin(), request.arguments.end());
    sink.setting("report for " + request.mark, names);
  }
  outputs("outputs", nullptr);
  outputs("folder outputs", &Output::is_folder);
  outputs("executable outputs", &Output::executable);
  for (const ResolvedInput& input : keyed.inputs) {
    sink.input({.path = input.input->path,
                .type = FileType::File,
                .executable = input.executable,
                .digest = input.digest});
  }
  // With its source in the first key, an action has few path sets to try.
  sandbox::View& view = keyed.view->view();
  for (const std::string& path : action.reads) sink.source(file_info_of(path, view.find(path), view));
}

// Under `#pragma once`, gcc skips a file that has the same text and the same modification time, in seconds,
// as a file that it has read. So the key says which of the files are such twins.
void hash_twins(const std::vector<const Node*>& files, sandbox::View& view, base::Writer& key) {
  std::vector<std::pair<base::Digest, size_t>> by_text;
  by_text.reserve(files.size());
  for (const Node* file : files) by_text.emplace_back(view.digest(*file), by_text.size());
  std::ranges::sort(by_text);
  const auto second_of = [&](size_t index) {
    const base::FileState* file_state = files[index]->file_state;
    return file_state != nullptr ? file_state->stamp.modified_ns / 1'000'000'000 : cache::tree_file_time;
  };
  for (auto first = by_text.begin(); first != by_text.end();) {
    const auto last =
        std::find_if(first, by_text.end(), [&](const auto& other) { return other.first != first->first; });
    const auto local = std::find_if(
        first, last, [&](const auto& twin) { return files[twin.second]->file_state != nullptr; });
    const bool matters = last - first > 1 && local != last &&
                         base::contains(base::read_file(files[local->second]->source).value_or(""), "once");
    for (auto twin = first; matters && twin != last; ++twin) {
      const auto same = [&](const auto& other) { return second_of(other.second) == second_of(twin->second); };
      key.number(twin->second).number(std::find_if(first, last, same)->second);
    }
    first = last;
  }
}

void observe_below(sandbox::View& view, const Node& node, sandbox::Observation& observation) {
  if (node.is_opaque() || node.in(Mount::Kind::Sealed)) return;
  if (node.role == Node::Role::Mounted) observation.looked_at.push_back(&node);
  if (node.type != FileType::Folder) return;
  if (node.role == Node::Role::Mounted) observation.listed.push_back(&node);
  base::FileStates unused;
  for (const base::FolderEntry& entry : view.list(node, unused).entries) {
    observe_below(view, view.child(node, entry.name), observation);
  }
  for (const Node* child : node.fixed) {
    if (child->type == FileType::Absent) observation.looked_at.push_back(child);
  }
}

}  // namespace

PathSet PathSet::of(const sandbox::Observation& observation) {
  PathSet set{.depends_on_location = observation.depends_on_location,
              .observed = observation.complete && !observation.assumed};
  for (const Node* node : observation.looked_at) {
    // Of a sealed tree, the audit needs only the files that were found, and none that merely let a tool run.
    const bool sealed = node->in(Mount::Kind::Sealed);
    if (!sealed || (node->type == FileType::File && !node->is_outside_work_folder()))
      set.paths.push_back({node->path});
  }
  for (const Node* node : observation.listed) {
    if (!node->in(Mount::Kind::Sealed)) set.paths.push_back({node->path, true});
  }
  for (const Node* node : observation.probed) set.paths.push_back({.path = node->path, .probed = true});
  for (const Node* node : observation.consulted) set.paths.push_back({.path = node->path, .consulted = true});
  std::ranges::sort(set.paths);
  return set;
}

// Each path is written as what it shares with the one before, and the rest.
std::string PathSet::encode() const {
  base::Writer writer;
  writer.number((depends_on_location ? 1 : 0) + (observed ? 0 : 2)).number(paths.size());
  std::string_view last;
  for (const PathUse& use : paths) {
    const auto shared = static_cast<size_t>(std::ranges::mismatch(last, use.path).in1 - last.begin());
    last = use.path;
    writer.number(shared)
        .text(last.substr(shared))
        .number(use.consulted ? 3
                : use.probed  ? 2
                : use.listed  ? 1
                              : 0);
  }
  return writer.bytes();
}

PathSet PathSet::decode(std::string_view bytes) {
  constexpr size_t longest_path = 65536;
  base::Reader reader(bytes);
  const size_t marks = reader.index(4);
  PathSet set{.depends_on_location = marks % 2 == 1, .observed = marks < 2};
  set.paths.resize(reader.count());
  std::string_view last;
  for (PathUse& use : set.paths) {
    use.path = last.substr(0, reader.index(std::min(last.size() + 1, longest_path)));
    use.path += reader.text();
    const size_t how = reader.index(4);
    use.listed = how == 1;
    use.probed = how == 2;
    use.consulted = how == 3;
    last = use.path;
  }
  return set;
}

base::Digest first_key(const KeyedAction& keyed) {
  HashingSink sink;
  describe(keyed, sink);
  return sink.digest();
}

KeyParts first_key_parts(const KeyedAction& keyed) {
  RecordingSink sink;
  describe(keyed, sink);
  return std::move(sink.parts);
}

base::Digest second_key(const KeyedAction& keyed, const PathSet& paths, std::string_view location,
                        KeyInputs& key_inputs) {
  sandbox::View& view = keyed.view->view();
  base::Writer key;
  key.digest(keyed.first).text(paths.depends_on_location ? location : "").number(paths.paths.size());
  std::vector<const Node*> files;
  key_inputs.file_infos.reserve(paths.paths.size());
  for (const PathUse& use : paths.paths) {
    const Node* node = view.find(use.path);
    if (use.probed && node != nullptr && node->type == FileType::File) {
      // It is no input that the audit should list. The number tells it from the paths below.
      sandbox::View::add_file_states(
          *node, node->is_outside_work_folder() ? key_inputs.machine : key_inputs.project);
      key.number(2).text(use.path).flag(node->executable).flag(node->size() == 0);
      continue;
    }
    FileInfo& file = key_inputs.file_infos.emplace_back(file_info_of(use.path, node, view));
    if (node != nullptr && !file.sealed) {
      base::FileStates& states = node->is_outside_work_folder() ? key_inputs.machine : key_inputs.project;
      sandbox::View::add_file_states(*node, states);
      if (node->type == FileType::File) files.push_back(node);
      file.listed = use.listed && node->type == FileType::Folder;
      if (file.listed) file.digest = base::digest_of(view.list(*node, states).entries);
    }
    // A path below a link or a file is not absent: no run records one, so no result is found for it.
    hash(file, key.flag(node != nullptr).flag(use.listed));
    if (use.consulted) key_inputs.file_infos.pop_back();
  }
  if (keyed.action.policy.compares_times) hash_twins(files, view, key);
  for (base::FileStates* file_states : {&key_inputs.project, &key_inputs.machine}) {
    std::ranges::sort(*file_states);
    file_states->erase(std::ranges::unique(*file_states).begin(), file_states->end());
    file_states->shrink_to_fit();
  }
  return base::Digest::of(key.bytes());
}

std::optional<sandbox::Observation> observe_everything(sandbox::View& view) {
  if (view.shows_machine()) return std::nullopt;
  return observe_work_folder(view);
}

sandbox::Observation observe_work_folder(sandbox::View& view) {
  sandbox::Observation observation{.complete = true, .assumed = true};
  observe_below(view, view.work(), observation);
  return observation;
}

}  // namespace engine
