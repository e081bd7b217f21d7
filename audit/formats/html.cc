// The page is page/page.html with the audit in it as JSON. No text of the audit is ever markup: the
// script puts it into text nodes, and the page's policy lets nothing else run or load.
#include <fmt/core.h>

#include <algorithm>

#include "audit/formats/embedded.h"
#include "audit/formats/formats.h"
#include "audit/formats/stamp.h"
#include "base/json.h"
#include "base/text.h"

namespace audit {
namespace {

using base::json_string;

template <class Items, class Write>
std::string array(const Items& items, Write write) {
  std::string json = "[";
  for (const auto& item : items) json.append(json.size() > 1 ? "," : "").append(write(item));
  return json + "]";
}

std::string number(uint64_t value) { return std::to_string(value); }
std::string index_or_null(std::optional<Index> index) { return index ? number(*index) : "null"; }
std::string hex(const std::optional<base::Digest>& digest) { return digest ? digest->hex() : ""; }

// Reads are most of an audit, and units read the same runs of headers. So they are written as pairs:
// how many files to pass over, and how many to take.
std::string runs(std::vector<Index> files) {
  if (!std::ranges::is_sorted(files)) std::ranges::sort(files);
  std::vector<Index> pairs;
  Index next = 0;
  for (const Index file : files) {
    if (file < next) continue;
    if (file > next || pairs.empty()) pairs.insert(pairs.end(), {file - next, 0});
    ++pairs.back();
    next = file + 1;
  }
  return array(pairs, number);
}

// Commands share nearly all their words, so each is written once and named by its number.
class Words {
 public:
  std::string number_of(const std::string& word) {
    const auto [place, is_new] = numbers_.try_emplace(word, words_.size());
    if (is_new) words_.push_back(place->first);
    return number(place->second);
  }
  std::string json() const { return array(words_, json_string); }

 private:
  base::TextMap<size_t> numbers_;
  std::vector<std::string_view> words_;
};

std::string origin_json(const Origin& origin) {
  std::vector<std::string> patches;
  patches.reserve(origin.patches.size());
  for (const Patch& patch : origin.patches) patches.push_back(patch.path + " (" + patch.digest.hex() + ")");
  return base::JsonObject()
      .text("label", origin.label())
      .text("kind", origin_kinds[static_cast<size_t>(origin.kind)])
      .text("version", origin.version)
      .text("license", origin.license)
      .text("path", origin.path)
      .text("git", origin.git)
      .text("url", origin.url)
      .text("commit", origin.commit)
      .text("digest", hex(origin.digest))
      .texts("patches", patches)
      .texts("chain", origin.chain)
      .str();
}

// The long lists have rows without keys; `load` in page/page.js names their columns.
std::string data(const Audit& audit) {
  Words words;
  const auto file = [](const File& it) {
    return fmt::format(R"([{},"{}",{},{},{}])", json_string(it.path), hex(it.digest), it.origin, it.is_tool,
                       index_or_null(it.maker));
  };
  const auto step = [&](const Step& it) {
    return fmt::format("[{},{},{},{},{},{}]", json_string(it.kind), json_string(it.label),
                       json_string(it.outcome), it.observed,
                       array(it.command, [&](const std::string& word) { return words.number_of(word); }),
                       runs(it.reads));
  };
  const auto section = [](const Section& it) {
    return fmt::format("[{},{},{},{}]", json_string(it.name), it.size, it.linker, it.padding);
  };
  const auto share = [](const Share& it) { return fmt::format("[{},{}]", it.section, it.bytes); };
  const auto object = [&](const Object& it) {
    return fmt::format(R"([{},{},{},"{}",{},{},{},{},{},{},{}])", json_string(audit.label(it)),
                       json_string(it.path), json_string(it.member), hex(it.digest), it.origin, it.taken,
                       it.prebuilt, index_or_null(it.maker), it.bytes, array(it.shares, share),
                       json_string(it.note));
  };
  const auto need = [](const Need& it) {
    return fmt::format("[{},{}]", json_string(it.name), index_or_null(it.file));
  };
  const std::string output = base::JsonObject()
                                 .text("tenon", audit.tenon)
                                 .text("name", audit.name)
                                 .text("kind", audit.kind)
                                 .text("path", audit.path)
                                 .text("target", audit.target)
                                 .text("profile", audit.profile)
                                 .text("digest", audit.digest.hex())
                                 .number("size", audit.size)
                                 .text("built", timestamp(audit))
                                 .texts("notes", audit.notes)
                                 .str();
  const std::string steps = array(audit.steps, step);
  return fmt::format(
      R"({{"output":{},"origins":{},"files":{},"steps":{},"words":{},"sections":{},"objects":{},"needs":{}}})",
      output, array(audit.origins, origin_json), array(audit.files, file), steps, words.json(),
      array(audit.sections, section), array(audit.objects, object), array(audit.needs, need));
}

}  // namespace

std::string html(const Audit& audit) {
  // Without a `<`, nothing in the data can end its element or start a comment.
  const std::string json = base::replace_all(data(audit), "<", "\\u003c");
  return fmt::format(fmt::runtime(embedded::page_markup), fmt::arg("style", embedded::page_style),
                     fmt::arg("style_digest", base::Digest::of(embedded::page_style).base64()),
                     fmt::arg("script", embedded::page_script),
                     fmt::arg("script_digest", base::Digest::of(embedded::page_script).base64()),
                     fmt::arg("data", json));
}

}  // namespace audit
