// What is inside one output, and where each part came from. Every form of the audit is written from this.
// Its lists refer to each other by index. Any text in it may hold any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/link/map.h"
#include "base/digest.h"

namespace audit {

using Index = uint32_t;

struct Patch {
  std::string path;  // as its manifest names it
  base::Digest digest;
};

// Texts that do not apply, or that the manifest does not give, are empty.
struct Origin {
  enum class Kind : uint8_t { Package, Tree, Generator, Toolchain, Host, Link };

  Kind kind = Kind::Package;
  std::string name;     // of the package or the tree, or one such as "gen", "musl" and "this machine"
  std::string package;  // that a tree or a generator belongs to
  std::string version;
  std::string license;  // as the manifest has it, which should be an SPDX expression

  // At most one of these three. URLs have no credentials.
  std::string path;  // from the project's root, unless the manifest gives an absolute one
  std::string git;
  std::string url;
  std::string commit;
  std::optional<base::Digest> digest;  // of the archive at `url` or `path`, or the toolchain's identity
  std::vector<Patch> patches;

  // The packages and trees that it names, as far as they are in the audit.
  std::vector<Index> uses;
  // The shortest chain of packages from the root to its own.
  std::vector<std::string> chain;

  std::string purl;  // these two as the manifest has them, perhaps without the version
  std::string cpe;
  std::string supplier;
  bool is_runtime = false;  // a library that comes with the bundled toolchain

  // For finding its licence texts. A saved audit has none of these.
  bool is_member = false;
  std::string folder;       // from the project's root
  std::string declared_in;  // the folder of the manifest that has `license_files`
  size_t depth = 0;         // of the folder, in the workspace or in what was fetched
  std::optional<std::vector<std::string>> license_files;

  // "png", "png @libpng", "png @gen", "zig", "this machine".
  std::string label() const;
  // Its digest is then an identity, and no checksum of a file.
  bool is_bundled_toolchain() const { return kind == Kind::Toolchain && url.empty() && path.empty(); }
};

inline constexpr std::string_view origin_kinds[] = {"package",   "tree", "generator",
                                                    "toolchain", "host", "link"};

struct File {
  std::string path;  // from the project's root, or absolute
  // The bundled toolchain's programs have none: its identity stands for them.
  std::optional<base::Digest> digest;
  Index origin = 0;
  bool is_tool = false;        // a program or a library that ran, and no source of the output
  std::optional<Index> maker;  // the step that wrote it, or the folder that holds it
};

struct Step {
  std::string kind;  // "compile", "link", ...
  std::string label;
  std::vector<std::string> command;
  std::vector<std::string> environment;
  std::optional<base::Digest> key;  // none if its result could not be kept
  std::string outcome;              // "ran", "cached", "remote-cached" or "remote-ran"
  // If not, `reads` is all that it could see, or only its exact inputs.
  bool observed = true;
  std::vector<Index> reads;  // files
};

struct Section {
  using Kind = actions::SectionKind;

  std::string name;
  uint64_t size = 0;     // the objects' shares, `linker` and `padding` add up to it
  uint64_t linker = 0;   // what the linker made itself, or merged from many objects
  uint64_t padding = 0;  // between pieces
  Kind kind = Kind::Other;
};

inline constexpr std::string_view section_kinds[] = {"code", "data", "zeros", "debug", "other"};

struct Share {
  Index section = 0;
  uint64_t bytes = 0;
};

// An object file or an archive's member that the link was offered.
struct Object {
  std::string path;    // of the object or the archive
  std::string member;  // empty unless it is in an archive
  std::optional<base::Digest> digest;
  Index origin = 0;
  bool taken = true;
  bool prebuilt = false;        // its bytes came compiled, in a package or a tree
  std::optional<Index> maker;   // the step that made it, or its archive
  std::optional<Index> source;  // the file that was compiled to it
  uint64_t bytes = 0;           // the sum of its shares; in a static library, its size
  std::vector<Share> shares;
  std::string note;  // why its digest or its bytes are not known
};

// A shared library that the output asks for when it runs.
struct Need {
  std::string name;
  std::optional<Index> file;  // that the link read for it
};

// A function or a variable. One that no object and no debug data has is not listed.
struct Symbol {
  // From the surest presence to the surest absence.
  enum class State : uint8_t { Linked, Imported, Inlined, Unknown, Dropped };
  static constexpr size_t most_callers = 5;

  std::string name;
  State state = State::Linked;
  std::string section;
  // With none of these, the linker made it, or the output does not say which library has it.
  std::optional<Index> object;
  std::optional<Index> file;  // that has it, in place of an object that the audit does not list
  std::optional<Index> need;
  std::vector<std::string> callers;  // the first of the functions that it is inlined into
  uint64_t caller_count = 0;
};

inline constexpr std::string_view symbol_states[] = {"linked", "imported", "inlined", "cannot-tell",
                                                     "dropped"};

struct Audit {
  std::string tenon;  // the version that built it
  std::string name;
  std::string kind;  // as in the `artifact` event
  std::string path;
  std::string target;
  std::string profile;
  base::Digest digest;
  uint64_t size = 0;
  int64_t built = 0;  // seconds since 1970, when a build last made or confirmed it

  std::string commit;     // that the project's repository had checked out
  bool is_dirty = false;  // the sources may have differed from that commit

  std::vector<Origin> origins;  // the root package first
  std::vector<File> files;
  std::vector<Step> steps;  // the one that made the output first
  std::vector<Section> sections;
  std::vector<Object> objects;
  std::vector<Need> needs;
  std::vector<std::string> notes;  // what could not be known, in sentences

  std::vector<Symbol> symbols;
  std::vector<std::string>
      untraced;                   // the sources' internal functions and constants that are not among those
  std::vector<std::string> gaps;  // why a function that is in neither list may still be in the output

  uint64_t bytes_of(const Object& object, Section::Kind of_kind) const;
  // The step that linked it, or the program that it was made from. Otherwise the step that made it.
  Index link_step() const;
  // "src/a.c" for what was compiled here, and otherwise "libz.a(deflate.o)" or "crt1.o".
  std::string label(const Object& object) const;
};

}  // namespace audit
