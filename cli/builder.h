// One build after another, in a project that stays locked.
#pragma once

#include <functional>
#include <string>

#include "audit/timeline.h"
#include "cli/report_file.h"
#include "cli/session.h"
#include "rules/coverage.h"

namespace cli {

class Builder {
 public:
  Builder(const Options& options, Console& console);

  Report& report() { return report_; }
  const rules::Workspace& workspace() const { return workspace_; }
  const engine::Folders& folders() const { return workspace_.folders(); }
  const std::string& root() const { return workspace_.root(); }
  // Of the last build, if it had anything to do.
  const rules::Shipment& shipment() const { return shipment_; }

  rules::Request request_for(const actions::Target& target, rules::Library library) const;
  // Returns the exit status.
  int build(const actions::Target& target, rules::Library library);
  // For each target of the options; then it finishes.
  int build_all();
  // Writes the trace, if one was asked for, and the summary.
  void finish();

 private:
  std::string describe(const rules::Request& request) const;
  bool carry_out(const rules::Request& request, Session& session);
  void say(const rules::CoverageSummary& coverage);

  const Options& options_;
  Console& console_;
  Report report_;
  rules::Workspace workspace_;
  std::optional<ReportFile> junit_;
  std::optional<ReportFile> trace_;
  rules::Shipment shipment_;
  audit::Timeline timeline_;
};

// What --lib and --shared ask for.
rules::Library library_asked(const Options& options);
// Throws CLI0001.
void require_one_target(const Options& options);

}  // namespace cli
