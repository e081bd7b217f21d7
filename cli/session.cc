#include "cli/session.h"

#include <sched.h>

#include "cli/commands.h"
#include "cli/signals.h"
#include "sandbox/open_files.h"

namespace cli {
namespace {

unsigned processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                             : std::thread::hardware_concurrency();
}

std::optional<uint64_t> link_memory() {
  const std::string name = "TENON_LINK_MEMORY";
  const std::optional<std::string> given = base::environment_variable(name);
  return given ? std::optional(cache::parse_size(*given, name)) : std::nullopt;
}

engine::Options settings_for(const Options& options, const project::OutputBase& output_base,
                             const engine::State& state, const SessionOptions& session_options) {
  output_base.prepare(state.path());
  return {
      cache::Settings::from_environment(),
      output_base.folders(),
      session_options.is_second_build ? engine::Folders{output_base.second_root()} : output_base.folders(),
      session_options.journals,
      options.backend,
      std::min(options.jobs > 0 ? options.jobs : processors(), sandbox::most_jobs()),
      options.keep_going,
      session_options.is_second_build,
      actions::is_public_variable,
      nullptr,
      link_memory()};
}

}  // namespace

Session::Session(const Options& options, const project::OutputBase& output_base, engine::State& state,
                 Console& console, Report& report, const SessionOptions& session_options)
    : state_(state),
      report_(report),
      requires_uploads_(options.remote.requires_uploads),
      progress_(console, report),
      engine_(state, settings_for(options, output_base, state, session_options),
              [this, listener = session_options.listener](const engine::Event& event) {
                progress_.on(event, registry_);
                if (listener) listener(event, engine_.graph());
              }),
      registry_(engine_) {}

bool Session::build_saved_graph(const std::function<void(bool names_cache)>& connect) {
  const std::optional<std::string_view> last = state_.last_answer();
  if (!last) return false;

  const auto loaded = engine_.load_graph(discoveries_.all(), !Report::has_notices(*last));
  if (!loaded) return false;
  base::Reader summary(loaded->summary);
  registry_.load(summary, loaded->size);
  progress_.load(summary);
  connect(summary.flag());
  if (engine_.build_loaded_graph()) {
    report_.replay(*last, engine_.folders(), [this](engine::ActionId id) { return engine_.is_affected(id); });
    return true;
  }
  registry_.clear();
  progress_.start_anew();
  report_.begin_build();
  return false;
}

void Session::save_graph(bool names_cache) {
  base::Writer summary;
  registry_.save(summary);
  progress_.save(summary);
  engine_.save_graph(summary.flag(names_cache).bytes(),
                     [this](engine::ActionId id) { return registry_.note_of(id); });
}

int Session::run(bool answers, const std::function<bool()>& work) {
  const SignalRelay signals(engine_);
  engine_.warm_up();
  int status = 1;
  try {
    status = work() ? 0 : 1;
  } catch (const engine::Interrupted&) {
    // What had finished is kept, below.
  } catch (const base::Error& error) {
    report_.error(error.diagnostic());
    status = exit_status_of(error.diagnostic());
  }
  if (signals.received() != 0) progress_.interrupted(registry_);
  const remote::RemoteTraffic traffic = engine_.disconnect();
  report_.count_traffic(traffic);
  if (requires_uploads_ && traffic.has_lost_uploads && signals.received() == 0) {
    report_.error({"ENV0010", "the remote cache did not take every result",
                   "check the server, and that the credentials may write; `tenon doctor` tries it"});
    status = std::max(status, 1);
  }
  progress_.stop();
  try {
    engine_.finish(answers && status == 0 ? report_.encode() : std::nullopt);
  } catch (const base::Error&) {
    if (status == 0) throw;  // otherwise it is the fault that was just reported
  }
  if (signals.received() != 0) throw Signalled(signals.received());
  return status;
}

}  // namespace cli
