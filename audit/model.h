// What is inside one output, and where each part came from. Every form of the audit is written from this.
// Its lists refer to each other by index. Any text in it may hold any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"

namespace audit {

using Index = uint32_t;

struct Patch {
  std::string path;  // as its manifest names it
  base::Digest digest;
};

// Texts that do not apply, or that the manifest does not give, are empty.
struct Origin {
  enum class Kind : uint8_t { Package, Tree, Generator, Toolchain, Host };

  Kind kind = Kind::Package;
  std::string name;     // of the package or the tree; "gen", "zig" and "this machine" for the other kinds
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

  // "png", "png @libpng", "png @gen", "zig", "this machine".
  std::string label() const;
};

inline constexpr std::string_view origin_kinds[] = {"package", "tree", "generator", "toolchain", "host"};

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
  std::string name;
  uint64_t size = 0;     // the objects' shares, `linker` and `padding` add up to it
  uint64_t linker = 0;   // what the linker made itself, or merged from many objects
  uint64_t padding = 0;  // between pieces
};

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

  std::vector<Origin> origins;  // the root package first
  std::vector<File> files;
  std::vector<Step> steps;  // the one that made the output first
  std::vector<Section> sections;
  std::vector<Object> objects;
  std::vector<Need> needs;
  std::vector<std::string> notes;  // what could not be known, in sentences

  // "src/a.c" for what was compiled here, and otherwise "libz.a(deflate.o)" or "crt1.o".
  std::string label(const Object& object) const;
};

}  // namespace audit
