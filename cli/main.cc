#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "cli/commands.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_output.h"

namespace {

int run(cli::Options& options, cli::Console& console) {
  cli::enter_folder(options);
  cli::choose_targets(options);
  const std::map<std::string_view, int (*)(const cli::Options&, cli::Console&)> commands{
      {"init", cli::init},
      {"build", cli::build},
      {"run", cli::build},
      {"debug", cli::debug},
      {"check", cli::build},
      {"test", cli::build},
      {"bench", cli::build},
      {"watch", cli::watch},
      {"watch build", cli::watch},
      {"watch run", cli::watch},
      {"watch test", cli::watch},
      {"install", cli::install},
      {"dist", cli::dist},
      {"vendor", cli::vendor},
      {"add", cli::add},
      {"remove", cli::remove},
      {"update", cli::fetch},
      {"fetch", cli::fetch},
      {"clean", cli::clean},
      {"cache stats", cli::cache_stats},
      {"cache gc", cli::cache_gc},
      {"cache verify", cli::cache_verify},
      {"doctor", cli::doctor},
      {"explain", cli::explain},
      {"audit", cli::audit_output},
      {"verify", cli::verify},
      {"why", cli::why},
      {"graph", cli::graph},
      {"star", cli::star},
      {"bindgen", cli::bindgen},
      {"completions", cli::reference},
      {"man", cli::reference},
      {"schema", cli::reference},
  };
  return commands.at(options.command)(options, console);
}

// Under --json the error went to standard output, which may be what failed.
void repeat_if_unwritten(cli::Options options) try {
  cli::check_standard_output();
} catch (const base::Error& error) {
  options.json = false;
  cli::Console(options).diagnostic(error.diagnostic());
}

}  // namespace

int main(int argc, char** argv) {
  // Were a standard stream closed, the next file to be opened would get what is written to it.
  // A write to standard output must still fail.
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_RDWR);
  }
  std::signal(SIGPIPE, SIG_IGN);
  cli::Options options;
  std::optional<cli::Console> console;
  base::Diagnostic failure;
  try {
    const int status = cli::parse_options(argc, argv, options) ? run(options, console.emplace(options)) : 0;
    cli::check_standard_output();
    return status;
  } catch (const cli::Signalled& stopped) {
    console->live("");
    console->status("Stopped", "by a signal; what had finished is kept", cli::Style::Bad);
    cli::die_by(stopped.signal);
  } catch (const base::Error& error) {
    failure = error.diagnostic();
  } catch (const std::bad_alloc&) {
    failure = {"ENV0003", "there is not enough memory", "raise the limit on memory, or lower -j"};
  } catch (const std::exception& error) {
    failure = {"ICE0001", error.what(), "this is a fault in Tenon; please report it"};
  }
  cli::Report report(console ? *console : console.emplace(options), "");
  report.error(failure);
  report.summarise();
  if (options.json) repeat_if_unwritten(options);
  return cli::exit_status_of(failure);
}
