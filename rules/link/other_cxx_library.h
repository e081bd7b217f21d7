// Tells when a link fails because a prebuilt library was made for libstdc++ and the build has libc++, or the
// reverse. The two spell the same names apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/context.h"

namespace rules {

class OtherCxxLibrary {
 public:
  // Reads the libraries that the parts take as they are: their own files, and those of this machine.
  OtherCxxLibrary(const LinkParts& parts, const Context& context);

  // LNK0004, if that is why the symbol is undefined.
  std::optional<base::Diagnostic> explain(const std::string& symbol) const;

 private:
  struct Library {
    std::string label;
    std::optional<base::Span> declared;
    std::vector<std::string> defined;  // only the symbols of C++
    std::vector<std::string> undefined;
  };

  void read(const std::string& path, Library library);
  void read_system_libraries(const LinkInfo& part);

  std::vector<Library> libraries_;
};

}  // namespace rules
