// verify: a build, a second one that takes nothing from the cache, and their comparison.
#include <fmt/core.h>

#include <thread>

#include "audit/build_info.h"
#include "audit/reproduction.h"
#include "audit/subject.h"
#include "cli/builder.h"
#include "cli/commands.h"
#include "project/manifests.h"
#include "rules/lowering.h"

namespace cli {
namespace {

engine::Journal journal_in(const engine::Folders& folders, const std::string& folder) {
  std::optional<engine::Journal> journal =
      engine::Journal::newest(folders.on_disk(audit::journals_in(folder)));
  if (!journal)
    throw base::Error("AUD0001", fmt::format("the record of the build in {} is gone", folder),
                      "verify again");
  return std::move(*journal);
}

// Leaves nothing behind, however it ends.
struct SecondRoot {
  explicit SecondRoot(std::string path) : path(std::move(path)) { base::remove_tree(this->path); }
  SecondRoot(const SecondRoot&) = delete;
  SecondRoot& operator=(const SecondRoot&) = delete;
  ~SecondRoot() {
    try {
      base::remove_tree(path);
    } catch (const base::Error&) {
      // The next `verify` or `clean` says why.
    }
  }

  const std::string path;
};

int verify_one(const Options& options, Console& console, Builder& builder,
               const actions::Platform& platform) {
  const project::Request request = builder.request_for(platform, library_asked(options));
  const std::string folder = project::output_folder(request.profile, platform);
  audit::require_unchanged(builder.folders(), folder, request.names);
  if (const int status = builder.build(platform, request.library); status != 0) return status;
  const engine::Journal first = journal_in(builder.folders(), folder);
  // So that a step which writes the time, to the second, cannot write the same. Its clock may lag by a tick.
  const auto later = std::chrono::system_clock::from_time_t(first.time) + std::chrono::milliseconds(1050);
  std::this_thread::sleep_for(
      std::min<std::chrono::nanoseconds>(later - std::chrono::system_clock::now(), std::chrono::seconds(2)));

  console.status("Verifying", folder + ": every step but downloads runs again");
  const SecondRoot second(builder.output_base().second_root());
  engine::State state(builder.root(), base::join(second.path, ".state"), "");
  std::vector<uint32_t> contradicted;
  const auto listen = [&](const engine::Event& event, const engine::Graph& /*graph*/) {
    if (event.kind == engine::Event::Kind::Contradicted)
      contradicted.push_back(static_cast<uint32_t>(event.id));
  };
  builder.report().begin_repeating();
  Session session(options, builder.output_base(), state, console, builder.report(),
                  {audit::journals_in(folder), true, listen});
  const int status = session.run(false, [&] {
    project::Project project(session.registry(), project::read_root_manifest(session.engine(), request),
                             request);
    const rules::Lowering lowering(project);
    const rules::Lowered* lowered = session.evaluate(lowering.lowered());
    return lowered != nullptr &&
           session.engine().build({lowered->plan.goals.begin(), lowered->plan.goals.end()});
  });
  if (status != 0) return status;

  cache::Store store(cache::Settings::from_environment());
  if (const auto difference =
          audit::first_difference(first, journal_in({second.path}, folder), contradicted, store)) {
    // The next build then asks the store, which has the second results.
    base::write_file(builder.output_base().state_path(folder), "");
    builder.report().error(*difference);
    return exit_status_of(*difference);
  }
  for (const auto& [path, artifact] : audit::build_info_of(first).artifacts) {
    const std::string digest = audit::digest_at(first, first.products.at(path), path).hex();
    if (console.is_json())
      Console::emit(Console::event("verified")
                        .text("name", artifact.name)
                        .text("path", builder.folders().on_disk(path))
                        .text("sha256", digest));
    console.status("Verified", fmt::format("{} sha256:{}", path, digest));
  }
  return 0;
}

}  // namespace

int verify(const Options& options, Console& console) {
  Builder builder(options, console);
  int status = 0;
  for (const actions::Platform& platform : options.targets) {
    if (status == 0 || options.keep_going)
      status = std::max(status, verify_one(options, console, builder, platform));
  }
  builder.finish();
  return status;
}

}  // namespace cli
