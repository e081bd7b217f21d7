// A file that an option names for a report. Only an earlier report is written over.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "cli/options.h"

namespace cli {

class ReportFile {
 public:
  // Throws CLI0001 if the file holds anything, and `sign` is not near its start.
  ReportFile(const Options& options, std::string_view option, const std::string& path, std::string_view sign);

  bool is_same_file(const ReportFile& other) const;
  void write(std::string_view text);

 private:
  [[noreturn]] void refuse(const std::string& reason) const;

  std::string option_;
  std::string path_;
  // Opening its file again would give a second offset, and what is printed later would overwrite the report.
  std::optional<int> standard_stream_;
  base::Fd stream_;  // stays open, since the reader of a FIFO stops when the writer closes it
  bool is_stream_ = false;
  bool is_watched_ = false;
};

}  // namespace cli
