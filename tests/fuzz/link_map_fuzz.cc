// Any bytes are a link whose map is either refused or adds up.
//
// An input is a binary, two maps, an archive, and the names of the offered files, each after a line "-=-=".
// Every name is offered with that archive's bytes. link_map_corpus.sh makes inputs with each real linker.
#include "actions/link/binary.h"
#include "actions/link/inlining.h"
#include "actions/link/map.h"
#include "base/bytes.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

using namespace std::string_literals;

// A WebAssembly module with one empty function.
Samples samples() {
  return {"\0asm\1\0\0\0\x0a\x04\x01\x02\0\x0b\n-=-=\n"s +
          "    Addr      Off     Size Out     In      Symbol\n"
          "       -        8        6 CODE\n"
          "       -        9        3         a.o:(main)\n"
          "       -        9        3                 main\n"
          "\n-=-=\n\n-=-=\n\n-=-=\na.o"};
}

void check(const actions::LinkMap& map) {
  std::vector<uint64_t> bytes(map.sections.size());
  actions::LinkMap::Piece last;
  for (const actions::LinkMap::Piece& piece : map.pieces) {
    require(piece.input < map.inputs.size() && piece.section < bytes.size() && piece.size > 0,
            "a piece has bytes, an input and a section");
    require(piece.section > last.section || piece.address >= last.address + last.size, "no pieces overlap");
    bytes[piece.section] += piece.size;
    last = piece;
  }
  for (size_t i = 0; i < bytes.size(); ++i) {
    const actions::LinkMap::Section& section = map.sections[i];
    require(section.padding <= section.size && bytes[i] + section.linker + section.padding == section.size,
            "each section adds up");
  }
}

bool read(std::string_view rest) {
  // Each in a block of its own size, so that the sanitizer sees a read past its end.
  std::vector<std::vector<char>> blocks;
  constexpr std::string_view mark = "\n-=-=\n";
  while (!rest.empty() || blocks.size() < 4) {
    const std::string_view part = rest.substr(0, rest.find(mark));
    blocks.emplace_back(part.begin(), part.end());
    rest.remove_prefix(std::min(rest.size(), part.size() + mark.size()));
  }
  const auto part = [&](size_t i) { return std::string_view(blocks[i].data(), blocks[i].size()); };
  const std::string_view maps[] = {part(1), part(2)};
  std::vector<std::string> offered;
  for (size_t i = 4; i < blocks.size(); ++i) offered.emplace_back(part(i));

  actions::read_binary(part(0));
  actions::read_binaries(part(3));
  for (const actions::Member& member : actions::read_members(part(3))) actions::read_object(member.bytes);
  const actions::Inlining inlining = actions::read_inlining(part(0)).value_or(actions::Inlining());
  for (const actions::Inlining::Call& call : inlining.calls)
    require(std::max(call.callee, call.caller) < inlining.functions.size(), "a call's functions exist");
  try {
    check(actions::read_link_map(maps, part(0), offered));
    const actions::LinkMap map =
        actions::read_link_map(maps, part(0), offered, [&](const std::string&) { return part(3); });
    check(map);
    for (const actions::FoundSymbol& symbol : actions::linked_symbols(maps, part(0), part(0), map)) {
      require(!symbol.input || *symbol.input < map.inputs.size(), "a symbol's input exists");
      actions::is_called(symbol.name, "space::twice");
    }
    return true;
  } catch (const base::Malformed&) {
    return false;
  }
}

const bool added = add_target("link_map", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
