#include "sandbox/observer.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/path.h"
#include "sandbox/interpreter.h"
#include "sandbox/noexec.h"

namespace sandbox {
namespace {

using base::FileType;
using Role = Node::Role;
using Use = Call::Use;

constexpr int deepest = 40;

bool is_number(std::string_view name) {
  return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_temp_link(const Node& node) {
  return node.role == Role::Frame && node.target.starts_with(work_folder);
}

std::vector<std::string> writable_folders(const View& view, const std::string& stage) {
  std::vector<std::string> folders{base::join(stage, output_folder), base::join(stage, temp_folder)};
  for (const Mount& mount : view.mounts()) {
    if (mount.staged == Mount::Staged::Writable) folders.push_back(base::join(stage, mount.path));
  }
  return folders;
}

}  // namespace

Observer::Observer(View& view, const Command& command, Confinement confinement, Staging& staging,
                   Observation& observation)
    : view_(view),
      command_(command),
      backend_(confinement.backend),
      slot_(std::move(confinement.slot)),
      stage_(slot_ + std::string(work_folder)),
      root_(std::move(confinement.root)),
      observing_(confinement.observing),
      moves_files_(confinement.landlock_version == 1),
      staging_(staging),
      observation_(observation),
      notifications_(std::move(confinement.listener)),
      tracer_(backend_, confinement.keeper),
      signals_(notifications_, tracer_, confinement.keeper),
      files_(writable_folders(view, stage_)),
      sockets_(notifications_, files_, confinement.keeper, observation_.refused) {
  observation_.complete = true;
}

void Observer::serve() {
  const std::optional<Tracee> tracee = notifications_.receive();
  if (!tracee || signals_.serve(*tracee)) return;
  if (std::ranges::count(socket_calls, tracee->call_number()) != 0) {
    serve_socket(*tracee);
  } else if (std::ranges::count(ipc_calls, tracee->call_number()) != 0) {
    base::append_new(observation_.refused, std::array{"System V IPC or a message queue"});
    notifications_.answer(*tracee, ENOSYS);
  } else if (tracee->call_number() == SYS_getcwd) {
    serve_working_folder(*tracee);
  } else {
    serve_paths(*tracee);
  }
}

void Observer::finish() {
  std::ranges::copy_if(probed_, std::back_inserter(observation_.probed),
                       [&](const Node* node) { return !recorded_.contains(node); });
  if (signals_.has_failed()) observation_.obstacle = "the tracer could not leave a step as it is";
  if (observing_ == Observing::WithoutTracer && notifications_.missed_any())
    observation_.obstacle =
        "signals interrupted a step's calls, and ptrace is refused, in use or would disturb the step";
}

void Observer::serve_paths(const Tracee& tracee) {
  std::vector<CallPath> paths;
  std::vector<CallPath> redirected;
  std::vector<CallPath> staged;
  Answer given;
  for (const Call& call : path_calls) {
    if (call.number != tracee.call_number() || given) continue;
    std::optional<std::string> path = tracee.path(call);
    if (path) {
      given = answer(tracee, call, *path);
      if (!redirected_.empty()) redirected.push_back({&call, redirected_});
      if (backend_ == Backend::Landlock) paths.push_back({&call, std::move(*path)});
      if (backend_ == Backend::Namespaces && !staged_place_.empty()) staged.push_back({&call, staged_place_});
    } else if (errno == EFAULT || errno == ENAMETOOLONG || errno == ESRCH) {
      given = errno;
    } else {
      observation_.complete = false;
      observation_.obstacle = why_unreadable(tracee.thread());
      if (backend_ == Backend::Landlock && call.sets_attributes()) given = EPERM;
    }
  }
  if (!given && !redirected.empty()) {
    // The call then comes again, with paths that the kernel can follow and Landlock can judge.
    given = tracer_.replace_paths(tracee, redirected) ? restart_call : ENOENT;
    if (given == ENOENT)
      base::append_new(
          observation_.refused,
          std::array{command_.has_fixed_paths ? "a path in /tenon or /tmp where ptrace is refused"
                                              : "/tmp or /dev/shm where ptrace is refused"});
  } else if (!given && paths.size() == 1 && paths.front().call->sets_attributes()) {
    given = files_.set_attributes(tracee, paths.front());
  } else if (!given && paths.size() == 2 && moves_files_) {
    notifications_.answer_once(tracee, files_.rename_or_link(tracee, paths.front(), paths.back()));
    return;
  } else if (!given && staged.size() == 2) {
    // The sources and the build folder are two mounts for the command, and one file system on the stage.
    notifications_.answer_once(tracee, files_.rename_or_link(tracee, staged.front(), staged.back()));
    return;
  }
  notifications_.answer(tracee, given);
}

void Observer::serve_socket(const Tracee& tracee) {
  sockets_.serve(tracee, [&](std::string& path) {
    const Call call{tracee.call_number(), tracee.call_number() == SYS_bind ? Use::Create : Use::Look};
    const Answer given = answer(tracee, call, path);
    path = redirected_.empty() ? tracee.real_path(call, path) : redirected_;
    return given;
  });
}

void Observer::serve_working_folder(const Tracee& tracee) {
  const std::optional<std::string> folder = folder_behind(tracee.proc_path("cwd"));
  if (!folder || folder->ends_with(" (deleted)")) {
    notifications_.answer(tracee, ENOENT);
  } else if (folder->size() >= tracee.argument(1)) {
    notifications_.answer(tracee, ERANGE);
  } else if (!tracee.write(tracee.argument(0), folder->c_str(), folder->size() + 1)) {
    notifications_.answer(tracee, EFAULT);
  } else {
    notifications_.answer_with_value(tracee, std::ssize(*folder) + 1);
  }
}

Answer Observer::answer(const Tracee& tracee, const Call& call, const std::string& path) {
  redirected_.clear();
  staged_place_.clear();
  if (first_process_ == 0) first_process_ = tracee.thread();
  ignores_sizes_ = command_.ignores_sizes && tracee.thread() == first_process_;
  if (tracee.has_own_root()) {
    observation_.complete = false;
    return std::nullopt;
  }
  const uint64_t open_flags = call.use == Use::Open ? tracee.flags(call) : 0;
  Access how{
      .use = call.use,
      .follow = tracee.follows(call),
      .creates = call.use == Use::Create || call.use == Use::CreateLink || (open_flags & O_CREAT) != 0};
  add_needs(call, open_flags, how);
  made_links_ |= call.use == Use::CreateLink;
  const bool starts_in_own_folder = tracee.starts_at_cwd(call) && !changed_folder_;
  changed_folder_ |= call.use == Use::Enter;

  if (path.starts_with('/')) {
    if (backend_ == Backend::Namespaces) return access(tracee, path, how, 0);
    // The machine's /tmp may be above the stage. `mkdir -p` opens it on its way down, but a test means its
    // own.
    const bool opens_temp =
        call.use == Use::Open && (command_.is_program || (open_flags & O_TMPFILE) == O_TMPFILE) &&
        std::ranges::any_of(system_temp_folders,
                            [&](std::string_view folder) { return base::below(folder, path) == ""; });
    if (!opens_temp && leads_to_view(path)) return std::nullopt;
    return access_absolute(tracee, path, how, 0);
  }
  if (starts_in_own_folder && !path.empty()) {
    const std::string from_work = base::join(command_.folder, path);
    if (backend_ != Backend::Namespaces) how.real = base::join(stage_, from_work);
    return access(tracee, from_work, how, 0);
  }
  if (path.empty() && call.use != Use::List && call.use != Use::Execute) return std::nullopt;
  const std::string link = tracee.start_link(call);
  const std::optional<std::string> folder = folder_behind(link);
  if (!folder) return std::nullopt;
  how.real = base::join(link, path);
  std::string whole = base::join(*folder, path);
  // `mkdir -p` comes down to the stage one folder at a time.
  if (backend_ != Backend::Namespaces && !path.empty() && leads_to_view(*folder)) {
    if (leads_to_view(whole)) return std::nullopt;
    whole = to_view(std::move(whole));
  }
  return access(tracee, whole, how, 0);
}

Answer Observer::access_absolute(const Tracee& tracee, const std::string& path, Access how, int depth) {
  if (backend_ == Backend::Namespaces) return access(tracee, path, how, depth);
  if (command_.has_fixed_paths && base::below(work_folder, path)) {
    how.real = redirected_ = slot_ + path;
    return access(tracee, path, how, depth);
  }
  how.real = path;
  return access(tracee, to_view(path), how, depth);
}

Answer Observer::follow_link(const Tracee& tracee, const std::string& folder, const std::string& target,
                             const Access& how, int depth) {
  return target.starts_with('/') ? access_absolute(tracee, target, how, depth + 1)
                                 : access(tracee, base::join(folder, target), how, depth + 1);
}

void Observer::record(const Node& node, Staging::Need need) {
  if (node.role != Role::Mounted) return;
  if (ignores_sizes_ && need == Staging::Need::Attributes && node.type == FileType::File &&
      !node.in(Mount::Kind::Sealed)) {
    probed_.insert(&node);
  } else if (recorded_.insert(&node).second) {
    observation_.looked_at.push_back(&node);
    if (node.in(Mount::Kind::Tree) && !node.is_staged()) confirm_way(node);
  }
}

// `lstat` must not show that a file or a folder is a link on the stage. Python would then ask where it leads.
void Observer::pass_stage_link(const Node& node, const Access& how) {
  const std::string on_stage = base::join(stage_, node.path);
  const std::string behind = node.type == FileType::Folder ? on_stage + "/." : node.source;
  if (how.real != behind && base::type_of(on_stage) == FileType::Link) redirected_ = behind;
}

Answer Observer::access(const Tracee& tracee, const std::string& path, const Access& how, int depth) {
  if (depth > deepest) return ELOOP;
  seen_.clear();
  const Walk walk = view_.walk(path, how.follow, seen_, true);
  const Node& node = *walk.node;
  if (backend_ == Backend::None && walk.error == ENOENT && node.is_outside_work_folder()) {
    if (how.creates) created_.insert(&node);
    if (created_.contains(&node)) return std::nullopt;
  }
  bool crosses_temp_link = false;
  for (const Node* seen : seen_) {
    crosses_temp_link |= is_temp_link(*seen);
    record(*seen, how.need);
  }
  if (crosses_temp_link && backend_ == Backend::Landlock) return redirect(tracee, walk, how, depth);
  if (walk.error != 0) return refuse(walk, how);
  if (node.role == Role::Processes) return enter_processes(tracee, walk, how, depth);
  if (node.is_opaque()) return enter_scratch(tracee, walk, how, depth);
  if (node.is_staged()) return enter_staged(tracee, walk, how, depth);
  // On a stage it may well be a link, which must not show.
  if (how.use == Use::ReadLink && node.type != FileType::Link) return EINVAL;
  if (node.role != Role::Mounted) return std::nullopt;
  if (command_.has_fixed_paths && backend_ != Backend::Namespaces && !how.follow &&
      node.type != FileType::Link && !node.is_outside_work_folder())
    pass_stage_link(node, how);
  if (node.type == FileType::File && (!ignores_sizes_ || how.need != Staging::Need::Attributes))
    confirm_file(node, how);
  if (node.type == FileType::File && how.use == Use::Execute) {
    if (node.in(Mount::Kind::Tree)) refuse_noexec(node.source);
    execute(tracee, node.source, depth);
  }
  if (node.type == FileType::Folder) confirm_folder(node, how);
  if (node.type == FileType::Folder && how.use == Use::List) confirm_listing(node, how.real);
  return std::nullopt;
}

// /tmp and /dev/shm lead to the temp folder only where there are mounts. Here they are the machine's own.
Answer Observer::redirect(const Tracee& tracee, const Walk& walk, const Access& how, int depth) {
  const Node& node = *walk.node;
  const std::string path = (is_temp_link(node) ? node.target : node.absolute_path()) + walk.rest;
  Access onward = how;
  onward.real = redirected_ = base::below(work_folder, path) ? slot_ + path : path;
  return access(tracee, path, onward, depth + 1);
}

Answer Observer::refuse(const Walk& walk, const Access& how) {
  constexpr size_t enough_to_explain = 200;
  const Node& node = *walk.node;
  if (node.role == Role::Frame && node.is_outside_work_folder() &&
      observation_.hidden.size() < enough_to_explain) {
    observation_.hidden.push_back(node.path + walk.rest);
  }
  return how.creates && walk.error == ENOENT && walk.rest.empty() ? EROFS : walk.error;
}

// What the action wrote, and its exact inputs, are no news. But a way may lead out of them again.
Answer Observer::enter_scratch(const Tracee& tracee, const Walk& walk, const Access& how, int depth) {
  std::string place = walk.node->path;
  std::string_view rest = walk.rest;
  for (std::string_view name = base::pop_name(rest); !name.empty(); name = base::pop_name(rest)) {
    if (name == "..")
      return access(tracee, base::join(base::parent(place), "." + std::string(rest)), how, depth + 1);
    if (name == ".") continue;
    const std::string folder = std::exchange(place, base::join(place, name));
    if (!made_links_ || (rest.empty() && !how.follow)) continue;
    if (const std::optional<std::string> target = base::read_link(base::join(stage_, place)))
      return follow_link(tracee, folder, *target + std::string(rest), how, depth);
  }
  if (how.use == Use::Execute) execute(tracee, base::join(stage_, place), depth);
  return std::nullopt;
}

// The links cwd, root and fd/N lead back into the view.
Answer Observer::enter_processes(const Tracee& tracee, const Walk& walk, const Access& how, int depth) {
  std::string_view rest = walk.rest;
  const std::string_view process = base::pop_name(rest);
  const bool own = process == "self" || process == "thread-self";
  if (!own && !process.empty() && !command_.is_program && how.follow) return ENOENT;
  std::string link(base::pop_name(rest));
  if (link == "fd") link = base::join(link, base::pop_name(rest));
  const bool leads_on = link == "cwd" || link == "root" || link.starts_with("fd/");
  if (own && leads_on && !rest.empty()) {
    const std::optional<std::string> folder = folder_behind(tracee.proc_path(link));
    if (!folder) return std::nullopt;
    Access onward = how;
    onward.real = tracee.proc_path(link) + std::string(rest);
    return access(tracee, *folder + std::string(rest), onward, depth + 1);
  }
  const bool may_leave = process == ".." || link == ".." || base::contains(rest, "..") ||
                         (is_number(process) && leads_on && !rest.empty()) || base::contains(rest, "/cwd/") ||
                         base::contains(rest, "/root/");
  if (may_leave) observation_.complete = false;
  return std::nullopt;
}

void Observer::execute(const Tracee& tracee, const std::string& file, int depth) {
  // A script would take the refusal for an answer, such as that a feature is missing.
  if (base::below(slot_, file)) refuse_noexec(slot_);
  const std::optional<std::string> interpreter = interpreter_of(file);
  if (!interpreter) return;
  const std::string program = redirected_;  // the kernel finds the interpreter by itself
  if (interpreter->starts_with('/')) {
    access(tracee, *interpreter, {.use = Use::Execute, .real = *interpreter}, depth + 1);
  } else if (const std::optional<std::string> folder = folder_behind(tracee.proc_path("cwd"))) {
    access(tracee, base::join(*folder, *interpreter),
           {.use = Use::Execute, .real = tracee.proc_path("cwd/" + *interpreter)}, depth + 1);
  }
  redirected_ = program;
}

// What the kernel is about to find for the command.
base::Stamp Observer::shown(const Node& node, const Access& how) const {
  return backend_ == Backend::Namespaces ? base::stamp_at(root_.get(), &node.absolute_path()[1], false)
                                         : base::stamp_at(AT_FDCWD, how.real.c_str(), true);
}

// A mount or a staged link may lead to a file that has since been replaced, and on a stage `..` may lead
// elsewhere than in the view. A checkout may have been edited.
void Observer::confirm_file(const Node& file, const Access& how) {
  if (file.in(Mount::Kind::Sealed)) return;
  const bool first = confirmed_.insert(&file).second;
  if (backend_ == Backend::Namespaces && !first) return;
  const base::FileState& file_state =
      file.file_state != nullptr ? *file.file_state : view_.snapshot().look(file.source);
  observation_.contradicts_view |= shown(file, how) != file_state.stamp;
  if (file.entry != nullptr && first) confirm_checkout(view_, file, observation_);
}

// A compiler that finds an include folder missing never asks for a file in it. A folder's stamp has no
// times, so it does not tell of one that was away for a while.
void Observer::confirm_folder(const Node& folder, const Access& how) {
  if (!folder.in(Mount::Kind::Sealed))
    observation_.contradicts_view |= shown(folder, how).type != FileType::Folder;
}

// A checkout may have lost a folder or a link too, and unlike the user's files these have no file state.
void Observer::confirm_way(const Node& node) {
  if (node.type != FileType::Folder && node.type != FileType::Link) return;
  const base::FileState& file_state = view_.snapshot().look(node.source);
  observation_.checkouts.push_back(&file_state);
  observation_.contradicts_view |=
      file_state.stamp.type != node.type ||
      (node.type == FileType::Link && base::read_link(node.source) != node.target);
}

void Observer::confirm_listing(const Node& folder, const std::string& link) {
  if (!confirmed_.insert(&folder).second) return;
  observation_.listed.push_back(&folder);
  if (folder.in(Mount::Kind::Sealed)) return;
  const Listing expected = view_.list(folder, observation_.listings);
  const auto shown = base::list_folder(link);
  observation_.contradicts_view |=
      !shown ||
      !std::ranges::equal(*shown, expected.entries, {}, &base::FolderEntry::name, &base::FolderEntry::name);
}

// Nullopt for what is no file of the view, such as a pipe: the kernel then refuses the call.
std::optional<std::string> Observer::folder_behind(const std::string& link) {
  std::optional<std::string> real = base::read_link(link);
  if (!real && errno != ENOENT && errno != ESRCH) observation_.complete = false;
  if (!real || !real->starts_with('/')) return std::nullopt;
  if (backend_ != Backend::Namespaces) return to_view(std::move(*real));
  // From outside, the sandbox's root shows as SLOT/mounts/N.
  if (std::optional<std::string_view> inside = base::below(slot_ + "/mounts", *real)) {
    base::pop_name(*inside);
    return inside->empty() ? "/" : std::string(*inside);
  }
  observation_.complete = false;
  return std::nullopt;
}

// The name in the view of an absolute path of this machine, where there are no mounts.
std::string Observer::to_view(std::string real) {
  if (const auto staged = base::below(stage_, real)) return base::join(work_folder, *staged);
  const Mount* nearest = nullptr;
  for (const Mount& mount : view_.mounts()) {
    if (mount.kind >= Mount::Kind::Inputs || mount.path == "/" || !base::below(mount.source, real)) continue;
    if (nearest == nullptr || mount.source.size() > nearest->source.size()) nearest = &mount;
  }
  if (nearest == nullptr || nearest->path == nearest->source) return real;
  observation_.depends_on_location |= nearest->kind != Mount::Kind::Sealed;
  const std::string path =
      nearest->path.starts_with('/') ? nearest->path : base::join(work_folder, nearest->path);
  return path + real.substr(nearest->source.size());
}

// realpath() looks at every folder above the stage and above the sources of mounts.
bool Observer::leads_to_view(std::string_view real) const {
  const auto is_above = [&](const std::string& place) {
    return !base::below(real, place).value_or("").empty();
  };
  if (backend_ == Backend::None) return is_above(stage_);
  const auto in_work = [](const Mount& mount) { return !mount.path.starts_with('/'); };
  const auto holds_it = [&](const Mount& mount) {
    return !mount.source.empty() && base::below(mount.source, real);
  };
  if (std::ranges::any_of(view_.mounts(), holds_it)) return false;
  return is_above(stage_) || std::ranges::any_of(view_.mounts(), [&](const Mount& mount) {
           return in_work(mount) && is_above(mount.source);
         });
}

}  // namespace sandbox
