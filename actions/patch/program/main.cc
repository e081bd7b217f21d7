// tenon-patch TREE OUTPUT_FOLDER PATCH...: copies a tree, and applies unified diffs to the copy in order.
#include "actions/patch/program/patched_tree.h"
#include "base/file.h"
#include "base/helper_main.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"

namespace actions {
namespace {

void apply_file(PatchedTree& tree, const std::string& file) {
  constexpr uint64_t largest = uint64_t{256} << 20;
  try {
    if (base::stamp_of(file.c_str()).size > largest) {
      refuse_patch("has more than " + base::size_text(largest),
                   "split it, or keep files of that size in your package or in an archive");
    }
    const std::optional<std::string> text = base::read_file(file);
    if (!text) refuse_patch("is no file that can be read", "check its path in `patches`");
    tree.apply(parse_patch(*text));
  } catch (const base::Error& error) {
    base::Diagnostic diagnostic = error.diagnostic();
    if (diagnostic.code == "PKG0014")
      diagnostic.message.insert(0, "the patch '" + std::string(base::basename(file)) + "' ");
    throw base::Error(diagnostic);
  }
}

void run(const std::vector<std::string>& arguments) {
  PatchedTree tree(arguments.at(0), arguments.at(1));
  for (size_t index = 2; index < arguments.size(); ++index) apply_file(tree, arguments[index]);
}

}  // namespace
}  // namespace actions

int main(int argc, char** argv) { return base::helper_main(argc, argv, actions::run); }
