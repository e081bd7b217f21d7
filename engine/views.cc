#include "engine/views.h"

#include <fcntl.h>

#include "base/path.h"
#include "engine/inputs.h"
#include "engine/layers.h"

namespace engine {

using Kind = sandbox::Mount::Kind;
using Staged = sandbox::Mount::Staged;

namespace {

sandbox::Mount local_mount(const std::string& path, const LocalTree& local) {
  return {Kind::Local, path, local.source, local.inner, local.filter, local.visibility};
}

void describe_origin(const sandbox::Mount& mount, base::Writer& origin) {
  origin.text(mount.path)
      .text(mount.source)
      .text(mount.inner)
      .choice(mount.visibility)
      .flag(mount.filter != nullptr);
  if (mount.filter) mount.filter->describe(origin);
  origin.number(mount.layers.size());
  for (const sandbox::Layer& layer : mount.layers) origin.digest(layer.tree->digest());
}

}  // namespace

PreparedView::PreparedView(const Action& action, const Graph& graph, cache::Store& store,
                           base::Snapshot& snapshot, bool unconfined, std::shared_ptr<SharedLayouts> layouts)
    : graph_(graph), store_(store), start_(action.folder), layouts_(std::move(layouts)) {
  std::vector<sandbox::Mount> mounts;
  if (unconfined) mounts.push_back({.path = "/", .source = "/"});
  base::Writer origin;
  base::Writer placed;
  placed.text(start_).flag(unconfined);
  settings_ = {{"view"}, {"sandbox", {unconfined ? "off" : "on"}}};
  for (const ViewMount& declared : *action.view) {
    if (unconfined && declared.path.starts_with('/')) continue;
    const sandbox::Mount& mount = mounts.emplace_back(resolve(declared));
    describe_origin(mount, origin);
    placed.choice(mount.kind).choice(mount.staged).text(mount.path);
    if (mount.staged == Staged::No) describe_origin(mount, placed);
    const auto* sealed = std::get_if<SealedTree>(&declared.source);
    if (sealed != nullptr && sealed->identity.empty()) continue;
    const std::string place = mount.path.empty() ? "." : mount.path;
    settings_.front().values.push_back(mount.kind == Kind::Inputs         ? place + "/(inputs)"
                                       : mount.staged == Staged::Writable ? place + "/(writable)"
                                                                          : place);
    if (sealed != nullptr) settings_.push_back({"tool " + mount.path, {sealed->identity}});
  }
  base::Writer described;
  for (const Setting& setting : settings_) described.text(setting.name).texts(setting.values);
  settings_digest_ = base::Digest::of(described.bytes());
  origin_ = base::Digest::of(origin.bytes());
  layout_key_ = base::Digest::of(placed.bytes());
  view_.emplace(snapshot, std::move(mounts));
}

sandbox::Mount PreparedView::resolve(const ViewMount& mount) {
  if (const auto* local = std::get_if<LocalTree>(&mount.source)) return local_mount(mount.path, *local);
  if (const auto* sealed = std::get_if<SealedTree>(&mount.source))
    return {Kind::Sealed, mount.path, sealed->source};
  if (std::holds_alternative<InputFolder>(mount.source)) return {Kind::Inputs, mount.path};
  if (const auto* link = std::get_if<Link>(&mount.source)) return {Kind::Link, mount.path, link->target};
  if (const auto* produced = std::get_if<ProducedTree>(&mount.source)) return resolve(mount.path, *produced);
  if (const auto* layered = std::get_if<LayeredTree>(&mount.source)) return resolve(mount.path, *layered);

  const auto& assembled = std::get<AssembledTree>(mount.source);
  std::vector<cache::TreeEntry> entries;
  entries.reserve(assembled.files.size());
  for (const auto& [path, file] : assembled.files) entries.push_back(entry_for(path, file, graph_, store_));
  const auto tree = std::make_shared<const cache::Tree>(std::move(entries));
  checkouts_.push_back({.tree = tree, .assembled = &assembled});
  return {.kind = Kind::Tree,
          .path = mount.path,
          .source = base::join(store_.tree_path(tree->digest()), assembled.inner),
          .inner = assembled.inner,
          .tree = tree};
}

sandbox::Mount PreparedView::resolve(const std::string& path, const ProducedTree& produced) {
  const std::shared_ptr<const cache::Tree> tree = store_.pin_tree(graph_.output(produced.from).digest);
  if (!tree) throw Lost({produced.from.action});
  checkouts_.push_back({tree, &produced});
  const std::string& inner = produced.from.inner;
  return {
      Kind::Tree,          path, base::join(store_.tree_path(tree->digest()), inner), inner, produced.filter,
      produced.visibility, tree};
}

sandbox::Mount PreparedView::resolve(const std::string& path, const LayeredTree& layered) {
  static const auto no_tree = std::make_shared<const cache::Tree>(std::vector<cache::TreeEntry>());
  const auto* local = std::get_if<LocalTree>(&layered.base);
  const auto* produced = std::get_if<ProducedTree>(&layered.base);
  sandbox::Mount mount = local != nullptr      ? local_mount(path, *local)
                         : produced != nullptr ? resolve(path, *produced)
                                               : sandbox::Mount{.kind = Kind::Tree,
                                                                .path = path,
                                                                .source = store_.tree_path(no_tree->digest()),
                                                                .tree = no_tree};
  mount.layers = resolve_layers(layered, path, graph_, store_);
  mount.store = &store_;
  if (layered.is_writable) {
    mount.staged = Staged::Writable;
  } else if (!mount.layers.empty() || mount.tree == no_tree) {
    mount.staged = Staged::ReadOnly;
  }
  layered_.push_back(&layered);
  return mount;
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
    if (checkout.assembled != nullptr && !store_.pin_tree(checkout.tree->digest()))
      assemble(*checkout.assembled);
  }
  std::unique_lock finding(layouts_->mutex);
  SharedLayouts::Entry& shared = layouts_->by_mounts[layout_key_];
  finding.unlock();
  const std::lock_guard making(shared.mutex);
  if (!shared.layout)
    shared.layout = std::make_shared<const sandbox::Layout>(sandbox::lay_out(*view_, start_));
  return *(layout_ = shared.layout);
}

const remote::InputRoot& PreparedView::input_root(remote::InputRootBuilder& builder) {
  const std::lock_guard lock(mutex_);
  return input_root_ ? *input_root_ : input_root_.emplace(builder.pack(*view_));
}

void PreparedView::check_trees() {
  std::vector<ActionId> lost;
  for (const Checkout& checkout : checkouts_) {
    if (store_.check_tree(checkout.tree->digest())) continue;
    if (checkout.produced != nullptr) {
      lost.push_back(checkout.produced->from.action);
    } else {
      assemble(*checkout.assembled);
    }
  }
  for (const LayeredTree* layered : layered_) base::append_new(lost, lost_layers(*layered, graph_, store_));
  if (!lost.empty()) throw Lost(std::move(lost));
}

std::shared_ptr<PreparedView> Views::of(const Action& action) {
  std::unique_lock lock(mutex_);
  if (const uint64_t now = snapshot_.generation(); std::exchange(generation_, now) != now) clear();
  if (const auto known = prepared_.find(action.view.get()); known != prepared_.end()) return known->second;
  const uint64_t times_cleared = times_cleared_;
  std::shared_ptr<SharedLayouts> layouts = layouts_;
  lock.unlock();

  auto prepared = std::make_shared<PreparedView>(
      action, graph_, store_, snapshot_, unconfined_ || action.policy.confinement != Confinement::Sandbox,
      std::move(layouts));
  lock.lock();
  // The views were cleared while this one was being made, so it may be outdated. Only this caller gets it,
  // and the caller checks what it reads.
  if (times_cleared != times_cleared_) return prepared;
  return prepared_.try_emplace(action.view.get(), std::move(prepared)).first->second;
}

void Views::forget() {
  const std::lock_guard lock(mutex_);
  clear();
}

void Views::clear() {
  prepared_.clear();
  layouts_ = std::make_shared<SharedLayouts>();
  ++times_cleared_;
}

}  // namespace engine
