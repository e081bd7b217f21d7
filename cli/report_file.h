// A file that an option names for a report. Only an earlier report is written over.
#pragma once

#include <string>
#include <string_view>

#include "cli/options.h"

namespace cli {

class ReportFile {
 public:
  // Throws CLI0001 if the file holds anything, and `sign` is not near its start.
  ReportFile(const Options& options, std::string_view option, const std::string& path, std::string_view sign);

  void write(std::string_view text) const;

 private:
  std::string path_;
  bool is_stream_ = false;
  bool is_watched_ = false;
};

}  // namespace cli
