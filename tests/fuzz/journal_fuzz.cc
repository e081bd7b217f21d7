// The record of a build, without the checksum around it.
#include "base/bytes.h"
#include "engine/journal.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

using engine::Journal;

Samples samples() {
  Journal journal;
  const uint32_t file = journal.add(engine::FileInfo{.path = "a.h", .type = base::FileType::File});
  const uint32_t link =
      journal.add(engine::FileInfo{.path = "b.h", .type = base::FileType::Link, .target = "a.h"});
  const std::string_view invocation =
      journal.add(Journal::Invocation{.arguments = {"cc", "a.c"}, .inputs = {file}, .reads = {file, link}});
  journal.entries = {{.name = "compile",
                      .invocation = invocation,
                      .links = journal.add(Journal::Links{.outputs = {{"a.o"}}})},
                     {.name = "test",
                      .invocation = invocation,
                      .before = invocation,
                      .links = journal.add(Journal::Links{.inputs = {{0}}})}};
  journal.views = {{{.path = "out/gen", .source = {0}}}};
  journal.products = {{"app", 1}};
  journal.older = {{"other", 3}};
  return {std::string(base::unseal(journal.encode()).value())};
}

bool read(std::string_view bytes) try {
  Journal journal = Journal::decode(base::seal(std::string(bytes)));
  for (uint32_t id = 0; id < journal.entries.size(); ++id) {
    for (const uint32_t number : journal.invocation(journal.entries[id].invocation).reads) {
      const engine::FileInfo file_info = journal.file_info(number);
      require(journal.file_info(journal.add(file_info)) == file_info, "a fact is found again");
    }
    for (const Journal::Source& input : journal.links(id).inputs)
      require(!input.maker || *input.maker < id, "a maker comes first");
  }
  journal.add(engine::FileInfo{.path = "new.h"});
  journal.compact();
  const std::string written = journal.encode();
  require(Journal::decode(written).encode() == written, "a journal is written as it was read");
  return true;
} catch (const base::Malformed&) {
  return false;
}

const bool added = add_target("journal", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
