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

constexpr int format_version = 2;

// Each of these names its members once, for writing and for reading. `to` has a call for a plain member, and
// one for an index into a list. `to.added` is for a member that version 1 lacks.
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
  to.added("purl", origin.purl);
  to.added("cpe", origin.cpe);
  to.added("supplier", origin.supplier);
  to.added("runtime", origin.is_runtime);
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
  to.added("kind", section.kind);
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

void members(auto& to, auto& symbol, const Symbol* /*type*/) {
  to("name", symbol.name);
  to("state", symbol.state);
  to("section", symbol.section);
  to("object", symbol.object, "objects");
  to("file", symbol.file, "files");
  to("need", symbol.need, "needs");
  to("inlinedInto", symbol.callers);
  to("inlinedCount", symbol.caller_count);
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
  to.added("commit", audit.commit);
  to.added("dirty", audit.is_dirty);
  to("origins", audit.origins);
  to("files", audit.files);
  to("steps", audit.steps);
  to("sections", audit.sections);
  to("objects", audit.objects);
  to("needs", audit.needs);
  to("notes", audit.notes);
  to.added("symbols", audit.symbols);
  to.added("untraced", audit.untraced);
  to.added("gaps", audit.gaps);
}

std::span<const std::string_view> names_of(Origin::Kind /*kind*/) { return origin_kinds; }
std::span<const std::string_view> names_of(Section::Kind /*kind*/) { return section_kinds; }
std::span<const std::string_view> names_of(Symbol::State /*state*/) { return symbol_states; }

// A tree of the whole document would take longer to build than the audit does, so only texts go through the
// library.
class Writer {
 public:
  std::string text = fmt::format(R"({{"type":"audit","version":{})", format_version);

  void operator()(std::string_view key, const auto& value, std::string_view /*list*/ = {}) {
    text.append(text.back() == '{' ? "\"" : ",\"").append(key).append("\":");
    add(value);
  }

  void added(std::string_view key, const auto& value) { (*this)(key, value); }

 private:
  void add(bool value) { text += value ? "true" : "false"; }
  void add(std::integral auto value) { text += std::to_string(value); }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void add(Enum value) {
    add(std::string(names_of(value)[static_cast<size_t>(value)]));
  }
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

  void added(const char* key, auto& value) const {
    if (document.at("version") != 1) (*this)(key, value);
  }

  template <class Value>
  void take(const Json& given, Value& value) const {
    if constexpr (std::is_same_v<Value, base::Digest>) {
      const std::optional<base::Digest> digest = base::Digest::from_hex(given.get<std::string>());
      if (!digest) throw std::out_of_range("a digest is malformed");
      value = *digest;
    } else if constexpr (std::is_enum_v<Value>) {
      const auto found = std::ranges::find(names_of(value), given.get<std::string>());
      if (found == names_of(value).end())
        throw std::out_of_range(fmt::format("{} is no known kind", given.dump()));
      value = static_cast<Value>(found - names_of(value).begin());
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

// What the answers take for granted.
void check_shape(const Audit& audit) {
  if (audit.origins.empty() || audit.steps.empty()) throw std::out_of_range("it has no origin or no step");
  for (const Origin& origin : audit.origins) {
    if (origin.kind != Origin::Kind::Package && !origin.uses.empty())
      throw std::out_of_range("an origin that is no package uses others");
  }
  for (const Object& object : audit.objects) {
    if (object.source && !object.maker) throw std::out_of_range("an object has a source and no maker");
  }
}

void migrate_version_1(Audit& audit) {
  audit.gaps = {"the audit is of version 1, which lists no symbols"};
  for (Section& section : audit.sections) {
    const auto has = [&](std::string_view part) { return base::contains(section.name, part); };
    section.kind = has("debug_")                                         ? Section::Kind::Debug
                   : has("text") || has("plt") || section.name == "CODE" ? Section::Kind::Code
                   : has("bss")                                          ? Section::Kind::Zeros
                   : has("symtab") || has("strtab") || has(".comment")   ? Section::Kind::Other
                                                                         : Section::Kind::Data;
  }
}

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
    if (!document.contains("type") || document["type"] != "audit")
      throw std::out_of_range("its type is not \"audit\"");
    if (document.at("version").get<int>() > format_version)
      throw base::Error("AUD0005", fmt::format("'{}' is from a newer Tenon", file), "upgrade Tenon");
    Reader{document, document}.take(document, audit);
    check_shape(audit);
    if (document.at("version") == 1) migrate_version_1(audit);
  } catch (const base::Error&) {
    throw;
  } catch (const std::exception& error) {
    throw base::Error(
        {.code = "AUD0005",
         .message = fmt::format("'{}' is damaged, or is no audit", file),
         .help = "give a whole file that `tenon dist` or `tenon audit NAME --json` wrote, in UTF-8",
         .notes = {error.what()}});
  }
  return audit;
}

}  // namespace audit
