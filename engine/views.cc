#include "engine/views.h"

#include <fcntl.h>

#include "base/path.h"
#include "engine/inputs.h"

namespace engine {

using Kind = sandbox::Mount::Kind;

PreparedView::PreparedView(const Action& action, const Graph& graph, cache::Store& store,
                           base::Snapshot& snapshot, bool unconfined)
    : graph_(graph), store_(store), start_(action.folder) {
  std::vector<sandbox::Mount> mounts;
  if (unconfined) mounts.push_back({.path = "/", .source = "/"});
  base::Writer origin;
  settings_ = {{"view"}, {"sandbox", {unconfined ? "off" : "on"}}};
  for (const ViewMount& declared : *action.view) {
    if (unconfined && declared.path.starts_with('/')) continue;
    const sandbox::Mount& mount = mounts.emplace_back(resolve(declared));
    origin.text(mount.path)
        .text(mount.source)
        .text(mount.inner)
        .choice(mount.visibility)
        .flag(mount.filter != nullptr);
    if (mount.filter) mount.filter->describe(origin);
    const auto* sealed = std::get_if<SealedTree>(&declared.source);
    if (sealed != nullptr && sealed->identity.empty()) continue;
    const std::string place = mount.path.empty() ? "." : mount.path;
    settings_.front().values.push_back(mount.kind == Kind::Inputs ? place + "/(inputs)" : place);
    if (sealed != nullptr) settings_.push_back({"tool " + mount.path, {sealed->identity}});
  }
  base::Writer described;
  for (const Setting& setting : settings_) described.text(setting.name).texts(setting.values);
  settings_digest_ = base::Digest::of(described.bytes());
  origin_ = base::Digest::of(origin.bytes());
  view_.emplace(snapshot, std::move(mounts));
}

sandbox::Mount PreparedView::resolve(const ViewMount& mount) {
  if (const auto* local = std::get_if<LocalTree>(&mount.source)) {
    return {Kind::Local, mount.path, local->source, local->inner, local->filter, local->visibility};
  }
  if (const auto* sealed = std::get_if<SealedTree>(&mount.source))
    return {Kind::Sealed, mount.path, sealed->source};
  if (std::holds_alternative<InputFolder>(mount.source)) return {Kind::Inputs, mount.path};
  if (const auto* link = std::get_if<Link>(&mount.source)) return {Kind::Link, mount.path, link->target};

  sandbox::Mount resolved{.kind = Kind::Tree, .path = mount.path};
  if (const auto* produced = std::get_if<ProducedTree>(&mount.source)) {
    resolved.inner = produced->from.inner;
    resolved.filter = produced->filter;
    resolved.visibility = produced->visibility;
    resolved.tree = store_.pin_tree(graph_.output(produced->from).digest);
    if (!resolved.tree) throw Lost({produced->from.action});
  } else {
    const auto& assembled = std::get<AssembledTree>(mount.source);
    std::vector<cache::TreeEntry> entries;
    entries.reserve(assembled.files.size());
    for (const auto& [path, file] : assembled.files) entries.push_back(entry_for(path, file));
    resolved.inner = assembled.inner;
    resolved.tree = std::make_shared<const cache::Tree>(std::move(entries));
  }
  resolved.source = base::join(store_.tree_path(resolved.tree->digest()), resolved.inner);
  checkouts_.push_back({resolved.tree, &mount.source});
  return resolved;
}

cache::TreeEntry PreparedView::entry_for(const std::string& path, const Produced& file) {
  const OutputFile output = graph_.output(file);
  if (file.inner.empty()) return {path, base::FileType::File, output.executable, output.size, output.digest};
  const std::shared_ptr<const cache::Tree> tree = store_.pin_tree(output.digest);
  const cache::TreeEntry* found = tree ? tree->find(file.inner) : nullptr;
  if (found == nullptr) throw Lost({file.action});
  return {path, base::FileType::File, found->executable, found->size, found->digest};
}

void PreparedView::assemble(const AssembledTree& assembled) {
  std::vector<Input> files;
  files.reserve(assembled.files.size());
  for (const auto& [path, file] : assembled.files) files.push_back({path, file});
  const std::vector<ResolvedInput> sources = resolve_inputs(files, graph_, store_, view_->snapshot());
  require_inputs(sources, store_);
  const std::string folder = base::join(store_.scratch(), base::unique_name());
  base::make_folders(folder);
  for (const ResolvedInput& file : sources) {
    const std::string path = base::join(folder, file.input->path);
    base::copy_data(base::open_file(file.source, O_RDONLY).get(),
                    base::create_file(path, file.executable ? 0755 : 0644).get(), path);
  }
  store_.take_tree(folder, cache::scan_tree(folder, true));
}

const sandbox::Layout& PreparedView::layout() {
  const std::lock_guard lock(mutex_);
  if (layout_) return *layout_;
  for (const Checkout& checkout : checkouts_) {
    const auto* assembled = std::get_if<AssembledTree>(checkout.source);
    if (assembled != nullptr && !store_.pin_tree(checkout.tree->digest())) assemble(*assembled);
  }
  return layout_.emplace(sandbox::lay_out(*view_, start_));
}

const remote::InputRoot& PreparedView::input_root(remote::InputRootBuilder& builder) {
  const std::lock_guard lock(mutex_);
  return input_root_ ? *input_root_ : input_root_.emplace(builder.pack(*view_));
}

void PreparedView::check_trees() {
  std::vector<ActionId> lost;
  for (const Checkout& checkout : checkouts_) {
    if (store_.check_tree(checkout.tree->digest())) continue;
    if (const auto* produced = std::get_if<ProducedTree>(checkout.source)) {
      lost.push_back(produced->from.action);
    } else {
      assemble(std::get<AssembledTree>(*checkout.source));
    }
  }
  if (!lost.empty()) throw Lost(std::move(lost));
}

std::shared_ptr<PreparedView> Views::of(const Action& action) {
  std::unique_lock lock(mutex_);
  if (const uint64_t now = snapshot_.generation(); std::exchange(generation_, now) != now) {
    prepared_.clear();
    ++times_cleared_;
  }
  if (const auto known = prepared_.find(action.view.get()); known != prepared_.end()) return known->second;
  const uint64_t times_cleared = times_cleared_;
  lock.unlock();

  auto prepared = std::make_shared<PreparedView>(
      action, graph_, store_, snapshot_, unconfined_ || action.policy.confinement != Confinement::Sandbox);
  lock.lock();
  // The views were cleared while this one was being made, so it may be outdated. Only this caller gets it,
  // and the caller checks what it reads.
  if (times_cleared != times_cleared_) return prepared;
  return prepared_.try_emplace(action.view.get(), std::move(prepared)).first->second;
}

void Views::forget() {
  const std::lock_guard lock(mutex_);
  prepared_.clear();
  ++times_cleared_;
}

}  // namespace engine
