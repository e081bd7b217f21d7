// Chooses a back end and hands out job slots. It starts nothing until it is asked to.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cache/store.h"
#include "sandbox/open_files.h"
#include "sandbox/slot.h"

namespace sandbox {

class Sandbox {
 public:
  // With no back end named, the best that works is taken; never None.
  Sandbox(std::optional<Backend> backend, cache::Store& store) : backend_(backend), store_(store) {}
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  // The one that steps get, which may take starting a slot. Nullopt when none works.
  std::optional<Backend> backend();

  // Gives the slot to `work`, which has it alone. Throws ENV0001 when no back end works.
  void with_slot(const std::function<void(Slot&)>& work);

  // Readies the first slot in the background, and ends all slots there, so that neither is waited for. Both
  // are for when no other thread is at work.
  void start_early();
  void dismiss();

  // From any thread. A kill is for good: commands that start later are killed too.
  void order(Control control);

 private:
  std::unique_ptr<Slot> start(Backend backend);
  std::unique_ptr<Slot> start_first();
  Slot& take();

  RaisedOpenFileLimit open_files_;
  std::optional<Backend> backend_;
  cache::Store& store_;
  std::mutex choice_mutex_;
  bool chosen_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<Slot*> idle_;
  bool killed_ = false;
  std::shared_future<void> early_;
};

struct Support {
  Handshake handshake;
  std::string remedy;  // what to change, if there is an error
};

// Sets the back end up for real, and reports how that went.
Support probe(Backend backend, cache::Store& store);

}  // namespace sandbox
