#include "engine/keys.h"

#include <algorithm>

#include "base/bytes.h"

namespace engine {
namespace {

using base::FileType;
using sandbox::Mount;
using sandbox::Node;

// Changes whenever the same action would be given another sandbox, or its key another meaning.
constexpr std::string_view key_version = "tenon action 2";

FileInfo describe(std::string_view path, const Node* node, sandbox::View& view, base::Writer& key) {
  // A path below a link or a file is not absent: no run records one, so no result is found for it.
  key.flag(node != nullptr);
  if (node == nullptr) return {path};
  if (node->in(Mount::Kind::Sealed))
    return {.path = path, .type = FileType::File, .executable = node->executable, .sealed = true};
  FileInfo file_info{path, node->type};
  key.choice(file_info.type);
  if (file_info.type == FileType::Link) key.text(file_info.target = node->target);
  if (file_info.type == FileType::File)
    key.flag(file_info.executable = node->executable).digest(file_info.digest = view.digest(*node));
  return file_info;
}

void describe_listing(const sandbox::Listing& listing, base::Writer& key, FileInfo& file_info) {
  const size_t start = key.bytes().size();
  key.number(listing.entries.size());
  for (const base::FolderEntry& entry : listing.entries) key.text(entry.name).choice(entry.type);
  file_info.listed = true;
  file_info.digest = base::Digest::of(std::string_view(key.bytes()).substr(start));
}

// Under `#pragma once`, gcc skips a file that has the text and the second of one that it has read.
void describe_twins(const std::vector<const Node*>& files, sandbox::View& view, base::Writer& key) {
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
    // Of a sealed tree only the files that were found matter, to an audit; what runs a tool does not.
    const bool sealed = node->in(Mount::Kind::Sealed);
    if (!sealed || (node->type == FileType::File && !node->is_outside_work_folder()))
      set.paths.push_back({node->path});
  }
  for (const Node* node : observation.listed) {
    if (!node->in(Mount::Kind::Sealed)) set.paths.push_back({node->path, true});
  }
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
    writer.number(shared).text(last.substr(shared)).flag(use.listed);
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
    use.listed = reader.flag();
    last = use.path;
  }
  return set;
}

FileInfo file_info_of(const ResolvedInput& input) {
  return {.path = input.input->path,
          .type = FileType::File,
          .executable = input.executable,
          .digest = input.digest};
}

std::vector<std::string> settings_of(const Action& action, const PreparedView& prepared) {
  std::vector<std::string> settings = prepared.settings();
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) settings.push_back(name + ("=" + value));
  };
  add("folder", action.folder);
  add("standard input", action.input);
  add("standard output", action.output);
  add("salt", action.salt.empty() ? "" : base::Digest::of(action.salt).hex());
  add("timeout",
      action.policy.timeout.count() == 0 ? "" : std::to_string(action.policy.timeout.count()) + " ms");
  std::string outputs;
  for (const Output& output : action.outputs) outputs += (outputs.empty() ? "" : "\n") + output.name;
  add("outputs", outputs);
  return settings;
}

base::Digest first_key(const Action& action, PreparedView& prepared,
                       const std::vector<ResolvedInput>& inputs) {
  base::Writer key;
  key.text(key_version)
      .texts(action.arguments)
      .texts(action.environment)
      .text(action.folder)
      .text(action.input)
      .text(action.output)
      .text(action.salt);
  key.flag(action.policy.is_program).flag(action.policy.compares_times).number(action.policy.timeout.count());
  key.digest(prepared.structure()).number(action.outputs.size());
  for (const Output& output : action.outputs)
    key.text(output.name).flag(output.is_folder).flag(output.executable);
  key.number(inputs.size());
  for (const ResolvedInput& input : inputs)
    key.text(input.input->path).digest(input.digest).flag(input.executable);
  // With its source in the first key, an action has few path sets to try.
  for (const std::string& path : action.reads)
    describe(path, prepared.view().find(path), prepared.view(), key.text(path));
  if (action.policy.may_fail) key.text("may fail");
  if (action.policy.searches) key.text("searches");
  return base::Digest::of(key.bytes());
}

base::Digest second_key(const base::Digest& first, const PathSet& paths, sandbox::View& view,
                        const Policy& policy, std::string_view location, KeyInputs& key_inputs) {
  base::Writer key;
  key.digest(first).text(paths.depends_on_location ? location : "").number(paths.paths.size());
  std::vector<const Node*> files;
  key_inputs.file_infos.reserve(paths.paths.size());
  for (const PathUse& use : paths.paths) {
    const Node* node = view.find(use.path);
    key_inputs.file_infos.push_back(describe(use.path, node, view, key.text(use.path).flag(use.listed)));
    if (node == nullptr || node->in(Mount::Kind::Sealed)) continue;
    base::FileStates& file_states = node->is_outside_work_folder() ? key_inputs.machine : key_inputs.project;
    sandbox::View::add_file_states(*node, file_states);
    if (node->type == FileType::File) files.push_back(node);
    if (use.listed && node->type == FileType::Folder)
      describe_listing(view.list(*node, file_states), key, key_inputs.file_infos.back());
  }
  if (policy.compares_times) describe_twins(files, view, key);
  for (base::FileStates* file_states : {&key_inputs.project, &key_inputs.machine}) {
    std::ranges::sort(*file_states);
    file_states->erase(std::ranges::unique(*file_states).begin(), file_states->end());
    file_states->shrink_to_fit();
  }
  return base::Digest::of(key.bytes());
}

std::optional<sandbox::Observation> observe_everything(sandbox::View& view) {
  const auto is_machine = [](const Mount& mount) {
    return mount.kind == Mount::Kind::Local && mount.path.starts_with('/');
  };
  if (std::ranges::any_of(view.mounts(), is_machine)) return std::nullopt;
  return observe_work_folder(view);
}

sandbox::Observation observe_work_folder(sandbox::View& view) {
  sandbox::Observation observation{.complete = true, .assumed = true};
  observe_below(view, view.work(), observation);
  return observation;
}

}  // namespace engine
