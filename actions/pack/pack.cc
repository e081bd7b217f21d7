#include "actions/pack/pack.h"

#include <unistd.h>

#include "base/helper_main.h"
#include "base/installation.h"
#include "base/path.h"
#include "base/process.h"

namespace actions {

void pack(const std::string& folder, const std::string& top, const std::string& archive, int64_t time) {
  base::PendingFile file(std::string(base::parent(archive)), 0666);
  const base::MemoryFile log;
  // A zip holds local times.
  base::Process helper({{base::join(base::libexec_folder(), "tenon-pack"),
                         archive.ends_with(".zip") ? "zip" : "tar", folder, top, std::to_string(time)},
                        {"TZ=UTC"},
                        {{STDOUT_FILENO, file.fd()}, {STDERR_FILENO, log.fd()}}});
  if (helper.wait() != 0) {
    base::Diagnostic fault =
        base::helper_diagnostic(log.text())
            .value_or(base::Diagnostic{"ENV0003", "tenon-pack was ended", "run the command again"});
    fault.message = "cannot write '" + archive + "': " + fault.message;
    throw base::Error(fault);
  }
  file.commit(archive);
}

}  // namespace actions
