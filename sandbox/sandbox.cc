#include "sandbox/sandbox.h"

#include <fmt/core.h>

#include <atomic>

#include "base/diagnostic.h"
#include "base/path.h"

namespace sandbox {
namespace {

std::string remedy_for(Backend backend) {
  const auto is_set = [](const std::string& name, std::string_view value) {
    return base::read_file("/proc/sys/" + base::replace_all(name, ".", "/")).value_or("").starts_with(value);
  };
  if (backend == Backend::Landlock)
    return "Landlock needs Linux 5.13, with `landlock` in the kernel's `lsm=` list";
  if (is_set("kernel.apparmor_restrict_unprivileged_userns", "1")) {
    return "AppArmor allows them to Tenon's Debian package, whose profile is share/tenon/apparmor/tenon; "
           "`sysctl kernel.apparmor_restrict_unprivileged_userns=0` allows them to all programs";
  }
  if (is_set("kernel.unprivileged_userns_clone", "0"))
    return "`sysctl kernel.unprivileged_userns_clone=1` allows them";
  if (is_set("user.max_user_namespaces", "0")) return "`sysctl user.max_user_namespaces=15000` allows them";
  return "they need Linux 5.12 and, in a container, profiles that allow `unshare` and `mount` and leave "
         "/proc unmasked";
}

// Short, since without namespaces it is part of TMPDIR, and a socket's path has at most 108 bytes.
std::string new_slot_folder(cache::Store& store) {
  static std::atomic<uint64_t> next = 0;
  return base::join(store.scratch(), fmt::format("s{}", next++));
}

}  // namespace

Sandbox::~Sandbox() { dismiss(); }

// Its failure is dropped: whoever needs a slot meets it again.
void Sandbox::start_early() {
  early_ = std::async(std::launch::async, [this] {
    Slot& slot = take();
    const std::lock_guard lock(mutex_);
    idle_.push_back(&slot);
  });
}

void Sandbox::dismiss() {
  if (early_.valid()) early_.wait();
  const std::lock_guard lock(mutex_);
  for (const auto& slot : slots_) slot->keeper().dismiss();
  idle_.clear();
}

std::unique_ptr<Slot> Sandbox::start(Backend backend) {
  return std::make_unique<Slot>(backend, new_slot_folder(store_));
}

std::unique_ptr<Slot> Sandbox::start_first() {
  base::Diagnostic failure{
      .code = "ENV0001",
      .message = backend_ ? fmt::format("the {} sandbox does not work here", name_of(*backend_))
                          : "no sandbox works here",
      .help = "change one of those, or run unconfined with `--sandbox none`"};
  for (const Backend backend :
       backend_ ? std::vector{*backend_} : std::vector{Backend::Namespaces, Backend::Landlock}) {
    std::unique_ptr<Slot> slot = start(backend);
    const std::string& error = slot->keeper().handshake().error;
    if (error.empty()) {
      backend_ = backend;
      return slot;
    }
    failure.notes.push_back(fmt::format("{}: {}; {}", name_of(backend), error, remedy_for(backend)));
  }
  throw base::Error(failure);
}

Slot& Sandbox::take() {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      Slot* slot = idle_.back();
      idle_.pop_back();
      return *slot;
    }
  }
  std::unique_ptr<Slot> slot;
  {
    const std::lock_guard lock(choice_mutex_);
    slot = chosen_ && backend_ ? start(*backend_) : start_first();
    chosen_ = true;
  }
  if (const std::string& error = slot->keeper().handshake().error; !error.empty()) {
    throw base::Error("ENV0003", "cannot start another sandbox: " + error, "lower -j");
  }
  const std::lock_guard lock(mutex_);
  if (killed_) slot->keeper().order(Control::Kill);
  return *slots_.emplace_back(std::move(slot));
}

std::optional<Backend> Sandbox::backend() {
  {
    const std::lock_guard lock(choice_mutex_);
    if (backend_) return backend_;
  }
  std::optional<Backend> chosen;
  try {
    with_slot([&](Slot& slot) { chosen = slot.backend(); });
  } catch (const base::Error&) {
    // Whoever needs a slot meets it again.
  }
  return chosen;
}

void Sandbox::with_slot(const std::function<void(Slot&)>& work) {
  if (early_.valid()) early_.wait();
  Slot& slot = take();
  try {
    work(slot);
  } catch (...) {
    slot.keeper().dismiss();  // it may be in the middle of a command
    throw;
  }
  const std::lock_guard lock(mutex_);
  if (killed_) slot.keeper().order(Control::Kill);
  idle_.push_back(&slot);
}

void Sandbox::order(Control control) {
  const std::lock_guard lock(mutex_);
  killed_ |= control == Control::Kill;
  for (const auto& slot : slots_) slot->keeper().order(control);
}

Support probe(Backend backend, cache::Store& store) {
  KeeperProcess keeper(backend, new_slot_folder(store));
  const Handshake& handshake = keeper.handshake();
  return {handshake, handshake.error.empty() ? "" : remedy_for(backend)};
}

}  // namespace sandbox
