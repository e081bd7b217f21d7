// One build after another, in a project that stays locked.
#pragma once

#include <functional>
#include <string>

#include "audit/timeline.h"
#include "cli/report_file.h"
#include "cli/session.h"
#include "project/project.h"
#include "rules/coverage.h"

namespace cli {

class Builder {
 public:
  Builder(const Options& options, Console& console);

  Report& report() { return report_; }
  const project::OutputBase& output_base() const { return output_base_; }
  const engine::Folders& folders() const { return output_base_.folders(); }
  const std::string& root() const { return output_base_.root(); }
  // Of the last build, if it had anything to do.
  const project::InstallPlan& install() const { return install_; }
  // Of the last build, if it was for a test to debug.
  const std::optional<project::TestLaunch>& launch() const { return launch_; }

  project::Request request_for(const actions::Platform& platform, project::Library library) const;
  // Returns the exit status.
  int build(const actions::Platform& platform, project::Library library);
  // The worst of its builds so far.
  int status() const { return status_; }
  // For each target of the options; then it finishes.
  int build_all();
  // Writes the trace, if one was asked for, and the summary.
  void finish();

 private:
  std::optional<std::string_view> standing_answer(const engine::State& state) const;
  std::string describe(const project::Request& request) const;
  void connect(engine::Engine& engine, const project::Manifest& manifest, const std::string& folder);
  bool carry_out(const project::Request& request, Session& session, bool saves_graph);
  void say_notes(const project::Request& request, engine::Engine& engine);
  void mention_unused_cache(const project::Manifest& manifest, const std::string& folder);
  void announce(project::Project& project, const project::Plan& plan);
  void say(const rules::CoverageReport& coverage);

  const Options& options_;
  Console& console_;
  Report report_;
  project::OutputBase output_base_;
  std::optional<ReportFile> junit_;
  std::optional<ReportFile> trace_;
  project::InstallPlan install_;
  std::optional<project::TestLaunch> launch_;
  audit::Timeline timeline_;
  int status_ = 0;
};

// What --lib and --shared ask for.
project::Library library_asked(const Options& options);
// Throws CLI0001.
void require_one_target(const Options& options);

}  // namespace cli
