// `tenon add` and `tenon remove` find their way through a manifest's text on their own.
#include "base/diagnostic.h"
#include "fuzz/target.h"
#include "project/manifest/document.h"
#include "project/manifest/edit.h"

namespace tenon::fuzz {
namespace {

Samples samples() {
  return {"[package]\nname = \"a\\\"\" # [x]\n\n[deps]\n  old = { path = '../#' }\n'b'.c = [\n1, # one\n]\n",
          "\xEF\xBB\xBF"
          "deps.old.path = '''\r\n[deps]'''\r\n[[other]]\r\nx = \"\"\"=\"\"\"\""};
}

bool read(std::string_view bytes) {
  std::string edited;
  try {
    project::parse_document(bytes, "tenon.toml");
    edited = project::without_entry(bytes, {"deps"}, "old");
    project::with_entry(bytes, {"deps"}, "new", "1");
  } catch (const base::Error&) {
    return false;
  }
  project::Table top = project::parse_document(edited, "tenon.toml");
  const project::Value* table = top.find("deps");
  require(table == nullptr || !table->is_table() || table->table().find("old") == nullptr,
          "what is removed is gone");
  return true;
}

const bool added = add_target("manifest_edit", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
