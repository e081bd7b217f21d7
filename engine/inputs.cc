#include "engine/inputs.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/path.h"

namespace engine {
namespace {

void resolve_produced(const Produced& produced, const Graph& graph, cache::Store& store,
                      ResolvedInput& resolved) {
  const OutputFile output = graph.output(produced);
  if (produced.inner.empty()) {
    resolved.digest = output.digest;
    resolved.executable = output.executable;
    resolved.source = store.blob_path(output.digest);
    return;
  }
  const std::shared_ptr<const cache::Tree> tree = store.pin_tree(output.digest);
  if (!tree) throw Lost({produced.action});
  const cache::TreeEntry* entry = tree->find(produced.inner);
  if (entry == nullptr)
    throw base::Error("BLD0007",
                      "'" + graph.action(produced.action).label + "' made no '" + produced.inner + "'");
  resolved.digest = entry->digest;
  resolved.executable = entry->executable;
  resolved.source = base::join(store.tree_path(output.digest), produced.inner);
  resolved.tree = output.digest;
}

bool hard_link(const std::string& source, const std::string& path) {
  if (link(source.c_str(), path.c_str()) == 0) return true;
  if (errno != ENOENT) return false;
  base::make_folders(std::string(base::parent(path)));
  return link(source.c_str(), path.c_str()) == 0;
}

}  // namespace

std::vector<ResolvedInput> resolve_inputs(const std::vector<Input>& declared, const Graph& graph,
                                          cache::Store& store, base::Snapshot& snapshot) {
  std::vector<ResolvedInput> inputs;
  inputs.reserve(declared.size());
  for (const Input& input : declared) {
    ResolvedInput& resolved = inputs.emplace_back(&input);
    if (const auto* produced = std::get_if<Produced>(&input.content)) {
      resolve_produced(*produced, graph, store, resolved);
    } else if (const auto* literal = std::get_if<Literal>(&input.content)) {
      resolved.digest = base::Digest::of(literal->text);
      resolved.executable = literal->executable;
    } else {
      resolved.source = std::get<LocalFile>(input.content).path;
      resolved.file_state = &snapshot.look(resolved.source);
      if (resolved.file_state->stamp.type == base::FileType::File)
        resolved.digest = snapshot.digest(*resolved.file_state);
      resolved.executable = resolved.file_state->stamp.executable;
    }
  }
  return inputs;
}

void require_inputs(const std::vector<ResolvedInput>& inputs, cache::Store& store) {
  std::vector<ActionId> lost;
  for (const ResolvedInput& resolved : inputs) {
    const auto* produced = std::get_if<Produced>(&resolved.input->content);
    if (produced == nullptr) continue;
    bool whole = false;
    if (resolved.tree) {
      const base::Fd file = base::try_open(resolved.source, O_RDONLY | O_NOFOLLOW);
      whole = file && base::Digest::of_file(file.get(), resolved.source) == resolved.digest;
      if (!whole) store.discard_tree(*resolved.tree);
    } else {
      whole = store.has_blob(resolved.digest);
    }
    if (!whole) lost.push_back(produced->action);
  }
  if (!lost.empty()) throw Lost(std::move(lost));
}

bool stage_inputs(const std::vector<ResolvedInput>& inputs, const sandbox::Slot& slot,
                  base::Snapshot& snapshot) {
  for (const ResolvedInput& resolved : inputs) {
    const std::string path = slot.on_disk(resolved.input->path);
    if (const auto* literal = std::get_if<Literal>(&resolved.input->content)) {
      base::write_file(path, literal->text, literal->executable ? 0755 : 0644);
      continue;
    }
    // A link would change the ctime of a user's file, and let an action without a sandbox change a blob.
    const bool may_link = resolved.file_state == nullptr && !resolved.tree &&
                          slot.backend() != sandbox::Backend::None &&
                          !base::below(sandbox::output_folder, resolved.input->path);
    if (may_link && hard_link(resolved.source, path)) continue;
    const base::Fd source = base::try_open(resolved.source, O_RDONLY | O_NONBLOCK);
    if (source)
      base::copy_data(source.get(), base::create_file(path, resolved.executable ? 0755 : 0644).get(), path);
    if (resolved.file_state == nullptr ? !source : !snapshot.holds(*resolved.file_state)) return false;
    if (!source) base::open_file(resolved.source, O_RDONLY);  // to say why it cannot be read
  }
  return true;
}

}  // namespace engine
