#include "audit/text.h"

#include <fmt/core.h>

#include <algorithm>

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
      part.bytes += object.bytes;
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
    add(0, "", "");
    return std::move(text_);
  }

 private:
  struct Part {
    std::vector<const Object*> taken;
    std::vector<const Object*> left;
    uint64_t bytes = 0;
    size_t files = 0;
  };

  void row(const std::string& size, const std::string& words) {
    text_ += line(fmt::format("{:>10}  {}", size, words));
  }

  // Each package stands once, below the one that leads to it by the shortest way.
  std::vector<Index> below(const Origin& origin) const {
    std::vector<Index> shown;
    for (const Index used : origin.uses) {
      const Origin& other = audit_.origins[used];
      const Part& part = parts_[used];
      if (other.kind == Origin::Kind::Package ? other.chain.size() == origin.chain.size() + 1 &&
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
            (counts.empty() ? "" : ": ") + base::join_words(counts, ", "));
    const std::vector<Index> children = below(origin);
    const std::string inner = indent + (children.empty() ? "    " : "│   ");
    if (const std::string source = source_of(origin); !source.empty()) row("", inner + "(" + source + ")");
    std::ranges::stable_sort(part.taken, std::greater(), &Object::bytes);
    const size_t shown = every_object_ || part.taken.size() <= largest + 1 ? part.taken.size() : largest;
    for (size_t i = 0; i < shown; ++i)
      row(base::size_text(part.taken[i]->bytes), inner + words_for(*part.taken[i]));
    if (shown < part.taken.size()) row("", fmt::format("{}and {} more", inner, part.taken.size() - shown));
    for (const Object* object : part.left) row("not taken", inner + words_for(*object));
    for (const Index child : children) {
      const bool is_last = child == children.back();
      add(child, indent + (is_last ? "└── " : "├── "), indent + (is_last ? "    " : "│   "));
    }
  }

  const Audit& audit_;
  bool every_object_;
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
  text += "sha256:" + audit.digest.hex() + "\n\n" + Tree(audit, every_object).write();
  uint64_t linker = 0;
  uint64_t padding = 0;
  for (const Section& section : audit.sections) {
    linker += section.linker;
    padding += section.padding;
  }
  if (!audit.sections.empty()) {
    text += fmt::format("{:>10}  made or merged by the linker\n{:>10}  padding\n", base::size_text(linker),
                        base::size_text(padding));
  }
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
