// tenon-verify FILE SHA256 COPY: copies the file if it has that hash.
#include <fcntl.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/helper_main.h"

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const std::vector<std::string>& arguments) {
    const base::Fd file = base::open_file(arguments.at(0), O_RDONLY);
    const std::string found = base::Digest::of_file(file.get(), arguments[0]).hex();
    if (found != arguments.at(1)) {
      throw base::Error(
          {.code = "PKG0008",
           .message = "the file does not have its hash",
           .help = "get the right file again or, if you trust this one, write its hash in the manifest",
           .notes = {"expected sha256:" + arguments[1], "found    sha256:" + found}});
    }
    base::copy_data(file.get(), base::create_file(arguments.at(2), 0644).get(), arguments[2]);
  });
}
