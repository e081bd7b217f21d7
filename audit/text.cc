#include "audit/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "actions/kinds.h"
#include "base/printable.h"
#include "base/text.h"

namespace audit {
namespace {

std::string source_of(const Origin& origin) {
  constexpr size_t short_digest = 12;
  std::vector<std::string> words;
  if (!origin.git.empty()) words.push_back(fmt::format("{} at {}", origin.git, origin.commit));
  if (!origin.url.empty()) words.push_back(origin.url);
  if (!origin.path.empty() && origin.path != "." && origin.path != origin.name) words.push_back(origin.path);
  if (origin.digest) words.push_back("sha256:" + origin.digest->hex().substr(0, short_digest));
  for (const Patch& patch : origin.patches) words.push_back("patched by " + patch.path);
  if (!origin.license.empty()) words.push_back(origin.license);
  return base::join_words(words, ", ");
}

class Tree {
 public:
  Tree(const Audit& audit, bool every_object)
      : audit_(audit), every_object_(every_object), parts_(audit.origins.size()) {
    for (const Object& object : audit.objects) {
      Part& part = parts_[object.origin];
      (object.taken ? part.taken : part.left).push_back(&object);
      part.bytes += loaded(object);
      part.debug += audit.bytes_of(object, Section::Kind::Debug);
    }
    std::vector<bool> is_source(audit.files.size());
    for (const Step& step : audit.steps) {
      for (const Index file : step.reads)
        is_source[file] = is_source[file] || (actions::product_of(step.kind) != actions::Product::Binary &&
                                              actions::product_of(step.kind) != actions::Product::Archive);
    }
    for (size_t i = 0; i < is_source.size(); ++i) {
      if (is_source[i] && !audit.files[i].is_tool) ++parts_[audit.files[i].origin].files;
    }
  }

  std::string write() && {
    has_debug_ = std::ranges::count(audit_.sections, Section::Kind::Debug, &Section::kind) > 0;
    if (has_debug_) text_ += "code, data  debug data\n";
    add(0, "", "");
    if (!audit_.sections.empty()) add_rest();
    return std::move(text_);
  }

 private:
  struct Part {
    std::vector<const Object*> taken;
    std::vector<const Object*> left;
    uint64_t bytes = 0;
    uint64_t debug = 0;
    size_t files = 0;
  };

  // All but its debug data.
  uint64_t loaded(const Object& object) const {
    return object.bytes - audit_.bytes_of(object, Section::Kind::Debug);
  }

  void row(const std::string& size, const std::string& words, uint64_t debug = 0) {
    text_ += line(
        has_debug_ ? fmt::format("{:>10}  {:>10}  {}", size, debug > 0 ? base::size_text(debug) : "", words)
                   : fmt::format("{:>10}  {}", size, words));
  }

  void add_rest() {
    std::array<uint64_t, 2> linker{};
    std::array<uint64_t, 2> padding{};
    std::array<uint64_t, std::size(section_kinds)> totals{};
    for (const Section& section : audit_.sections) {
      const size_t column = section.kind == Section::Kind::Debug ? 1 : 0;
      linker[column] += section.linker;
      padding[column] += section.padding;
      totals[static_cast<size_t>(section.kind)] += section.size;
    }
    row(base::size_text(linker[0]), "made or merged by the linker", linker[1]);
    row(base::size_text(padding[0]), "padding", padding[1]);
    constexpr std::string_view words[] = {"code", "data", "zeros that only take memory", "debug data",
                                          "symbols and the like"};
    std::vector<std::string> parts;
    for (size_t i = 0; i < totals.size(); ++i) {
      if (totals[i] > 0) parts.push_back(fmt::format("{} of {}", base::size_text(totals[i]), words[i]));
    }
    text_ += "\n" + line("In all: " + base::join_words(parts, ", "));
  }

  // Each package stands once, below the one that leads to it by the shortest way.
  std::vector<Index> below(const Origin& origin) const {
    std::vector<Index> shown;
    for (const Index used : origin.uses) {
      const Origin& other = audit_.origins[used];
      const Part& part = parts_[used];
      if (other.kind == Origin::Kind::Package
              ? !origin.chain.empty() && other.chain.size() == origin.chain.size() + 1 &&
                    other.chain[other.chain.size() - 2] == origin.name
              : part.files + part.taken.size() + part.left.size() > 0)
        shown.push_back(used);
    }
    const auto rank = [&](Index index) {
      return std::pair(audit_.origins[index].kind >= Origin::Kind::Toolchain, ~parts_[index].bytes);
    };
    std::ranges::stable_sort(shown, {}, rank);
    return shown;
  }

  std::string words_for(const Object& object) const {
    return audit_.label(object) + (object.prebuilt ? " (prebuilt)" : "") +
           (object.note.empty() ? "" : ": " + object.note);
  }

  void add(Index index, const std::string& branch, const std::string& indent) {
    constexpr size_t largest = 3;
    const Origin& origin = audit_.origins[index];
    Part& part = parts_[index];
    std::vector<std::string> counts;
    if (!part.taken.empty()) counts.push_back(base::counted(part.taken.size(), "object"));
    if (part.files > 0) counts.push_back(base::counted(part.files, "file") + " read");
    row(part.taken.empty() ? "" : base::size_text(part.bytes),
        branch + origin.label() + (origin.version.empty() ? "" : " " + origin.version) +
            (counts.empty() ? "" : ": ") + base::join_words(counts, ", "),
        part.debug);
    const std::vector<Index> children = below(origin);
    const std::string inner = indent + (children.empty() ? "    " : "│   ");
    if (const std::string source = source_of(origin); !source.empty()) row("", inner + "(" + source + ")");
    std::ranges::stable_sort(part.taken, std::greater(),
                             [&](const Object* object) { return loaded(*object); });
    const size_t shown = every_object_ || part.taken.size() <= largest + 1 ? part.taken.size() : largest;
    for (size_t i = 0; i < shown; ++i)
      row(base::size_text(loaded(*part.taken[i])), inner + words_for(*part.taken[i]),
          audit_.bytes_of(*part.taken[i], Section::Kind::Debug));
    if (shown < part.taken.size()) row("", fmt::format("{}and {} more", inner, part.taken.size() - shown));
    for (const Object* object : part.left) row("not taken", inner + words_for(*object));
    for (const Index child : children) {
      const bool is_last = child == children.back();
      add(child, indent + (is_last ? "└── " : "├── "), indent + (is_last ? "    " : "│   "));
    }
  }

  const Audit& audit_;
  bool every_object_;
  bool has_debug_ = false;
  std::vector<Part> parts_;
  std::string text_;
};

}  // namespace

std::string line(const std::string& words) { return base::printable(words) + "\n"; }

std::string describe(const Origin& origin) {
  const std::string source = source_of(origin);
  return origin.label() + (origin.version.empty() ? "" : " " + origin.version) +
         (source.empty() ? "" : " (" + source + ")");
}

std::string chain_of(const Origin& origin) { return base::join_words(origin.chain, " -> "); }

std::string write_text(const Audit& audit, bool every_object) {
  std::string text = line(fmt::format("{}: {}, {}", audit.path, audit.kind, base::size_text(audit.size)));
  text += "sha256:" + audit.digest.hex() + "\n";
  if (!audit.commit.empty())
    text += line("commit " + audit.commit + (audit.is_dirty ? ", perhaps with changes" : ""));
  text += "\n" + Tree(audit, every_object).write();
  if (!audit.needs.empty()) text += "\nNeeds at run time:\n";
  for (const Need& need : audit.needs) {
    const File* file = need.file ? &audit.files[*need.file] : nullptr;
    text += line("  " + need.name + (file == nullptr ? "" : ", linked against " + file->path));
  }
  constexpr size_t most_notes = 10;
  const size_t shown = every_object ? audit.notes.size() : std::min(audit.notes.size(), most_notes);
  if (shown > 0) text += "\n";
  for (size_t i = 0; i < shown; ++i) text += line(audit.notes[i]);
  if (shown < audit.notes.size())
    text += fmt::format("-v shows {} more.\n", base::counted(audit.notes.size() - shown, "note"));
  return text;
}

}  // namespace audit
