#include "audit/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/diagnostic.h"
#include "base/text.h"

namespace audit {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

// Each of these names its members once, for writing and for reading. `to` has a call for a plain member, and
// one for an index into a list.
void members(auto& to, auto& patch, const Patch* /*type*/) {
  to("path", patch.path);
  to("sha256", patch.digest);
}

void members(auto& to, auto& origin, const Origin* /*type*/) {
  to("kind", origin.kind);
  to("name", origin.name);
  to("package", origin.package);
  to("version", origin.version);
  to("license", origin.license);
  to("path", origin.path);
  to("git", origin.git);
  to("commit", origin.commit);
  to("url", origin.url);
  to("sha256", origin.digest);
  to("patches", origin.patches);
  to("uses", origin.uses, "origins");
  to("chain", origin.chain);
}

void members(auto& to, auto& file, const File* /*type*/) {
  to("path", file.path);
  to("sha256", file.digest);
  to("origin", file.origin, "origins");
  to("tool", file.is_tool);
  to("maker", file.maker, "steps");
}

void members(auto& to, auto& step, const Step* /*type*/) {
  to("kind", step.kind);
  to("label", step.label);
  to("command", step.command);
  to("environment", step.environment);
  to("key", step.key);
  to("outcome", step.outcome);
  to("observed", step.observed);
  to("reads", step.reads, "files");
}

void members(auto& to, auto& section, const Section* /*type*/) {
  to("name", section.name);
  to("size", section.size);
  to("linker", section.linker);
  to("padding", section.padding);
}

void members(auto& to, auto& share, const Share* /*type*/) {
  to("section", share.section, "sections");
  to("bytes", share.bytes);
}

void members(auto& to, auto& object, const Object* /*type*/) {
  to("path", object.path);
  to("member", object.member);
  to("sha256", object.digest);
  to("origin", object.origin, "origins");
  to("taken", object.taken);
  to("prebuilt", object.prebuilt);
  to("maker", object.maker, "steps");
  to("source", object.source, "files");
  to("bytes", object.bytes);
  to("shares", object.shares);
  to("note", object.note);
}

void members(auto& to, auto& need, const Need* /*type*/) {
  to("name", need.name);
  to("file", need.file, "files");
}

void members(auto& to, auto& audit, const Audit* /*type*/) {
  to("tenon", audit.tenon);
  to("name", audit.name);
  to("kind", audit.kind);
  to("path", audit.path);
  to("target", audit.target);
  to("profile", audit.profile);
  to("sha256", audit.digest);
  to("size", audit.size);
  to("built", audit.built);
  to("origins", audit.origins);
  to("files", audit.files);
  to("steps", audit.steps);
  to("sections", audit.sections);
  to("objects", audit.objects);
  to("needs", audit.needs);
  to("notes", audit.notes);
}

// A tree of the whole document would take longer to build than the audit does, so only texts go through the
// library.
class Writer {
 public:
  std::string text = fmt::format(R"({{"type":"audit","version":{})", format_version);

  void operator()(std::string_view key, const auto& value, std::string_view /*list*/ = {}) {
    text.append(text.back() == '{' ? "\"" : ",\"").append(key).append("\":");
    add(value);
  }

 private:
  void add(bool value) { text += value ? "true" : "false"; }
  void add(std::integral auto value) { text += std::to_string(value); }
  void add(Origin::Kind kind) { add(std::string(origin_kinds[static_cast<size_t>(kind)])); }
  void add(const base::Digest& digest) { text.append("\"").append(digest.hex()).append("\""); }
  void add(const std::string& value) {
    const auto [place, added] = quoted_.try_emplace(value);
    if (added) place->second = Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
    text += place->second;
  }
  template <class Value>
  void add(const std::optional<Value>& value) {
    if (value) return add(*value);
    text += "null";
  }
  template <class Value>
  void add(const std::vector<Value>& values) {
    text += '[';
    for (const Value& value : values) {
      if (&value != values.data()) text += ',';
      add(value);
    }
    text += ']';
  }
  template <class Record>
    requires std::is_class_v<Record>
  void add(const Record& record) {
    text += '{';
    members(*this, record, &record);
    text += '}';
  }

  base::TextMap<std::string> quoted_;
};

// Throws what the library throws, or std::out_of_range.
struct Reader {
  const Json& document;
  const Json& record;

  void operator()(const char* key, auto& value, const char* list = nullptr) const {
    const Json& given = record.at(key);
    take(given, value);
    if (list == nullptr || given.is_null()) return;
    for (const Json& index : given) {
      if (index.get<uint64_t>() >= document.at(list).size())
        throw std::out_of_range(fmt::format("'{}' is out of range", key));
    }
  }

  template <class Value>
  void take(const Json& given, Value& value) const {
    if constexpr (std::is_same_v<Value, base::Digest>) {
      const std::optional<base::Digest> digest = base::Digest::from_hex(given.get<std::string>());
      if (!digest) throw std::out_of_range("a digest is malformed");
      value = *digest;
    } else if constexpr (std::is_same_v<Value, Origin::Kind>) {
      const auto* found = std::ranges::find(origin_kinds, given.get<std::string>());
      if (found == std::end(origin_kinds)) throw std::out_of_range("an origin is of no known kind");
      value = static_cast<Origin::Kind>(found - origin_kinds);
    } else if constexpr (std::is_integral_v<Value> || std::is_same_v<Value, std::string>) {
      given.get_to(value);
    } else {
      const Reader inner{document, given};
      members(inner, value, &value);
    }
  }
  template <class Value>
  void take(const Json& given, std::optional<Value>& value) const {
    if (!given.is_null()) take(given, value.emplace());
  }
  template <class Value>
  void take(const Json& given, std::vector<Value>& values) const {
    for (const Json& each : given.get_ref<const Json::array_t&>()) take(each, values.emplace_back());
  }
};

}  // namespace

std::string write_json(const Audit& audit) {
  Writer writer;
  members(writer, audit, &audit);
  return std::move(writer.text) + "}\n";
}

Audit read_json(std::string_view text, const std::string& file) {
  Audit audit;
  try {
    const Json document = Json::parse(text);
    if (document.at("type") != "audit") throw std::out_of_range("its type is not \"audit\"");
    if (document.at("version").get<int>() > format_version)
      throw base::Error("AUD0005", fmt::format("'{}' is from a newer Tenon", file), "upgrade Tenon");
    Reader{document, document}.take(document, audit);
    for (const Object& object : audit.objects) {
      if (object.source && !object.maker) throw std::out_of_range("an object has a source and no maker");
    }
  } catch (const base::Error&) {
    throw;
  } catch (const std::exception& error) {
    throw base::Error({.code = "AUD0005",
                       .message = fmt::format("'{}' is no audit", file),
                       .help = "give a file that `tenon audit NAME --json` wrote, in UTF-8",
                       .notes = {error.what()}});
  }
  return audit;
}

}  // namespace audit
