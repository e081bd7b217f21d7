// Decides how often an action runs before it has its result: for repeats, for retries, and once more if the
// program did not take the arguments that ask for its report. For most actions the answer is once.
#pragma once

#include <optional>
#include <vector>

#include "engine/runner.h"

namespace engine {

class Attempts {
 public:
  explicit Attempts(const Policy& policy) : policy_(policy) {}

  // Before each run, with its inputs in the store.
  void ask_for_report(KeyedAction& keyed);
  // After each run that stands. If another is needed, this may have taken the log.
  bool need_another(Execution& execution);
  // Adds the earlier runs to the last one's result, and says whether that result can stand for later runs.
  bool conclude(Result& result);

 private:
  const Policy& policy_;
  bool has_looked_ = false;
  const ReportRequest* request_ = nullptr;
  bool takes_arguments_ = false;  // of the request
  bool lacks_report_ = false;     // that another run would have
  unsigned run_ = 1;
  std::vector<FailedAttempt> failed_;
};

}  // namespace engine
