#include "audit/questions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "actions/kinds.h"
#include "audit/prebuilt.h"
#include "audit/text.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"

namespace audit {
namespace {

constexpr size_t most_listed = 10;

std::vector<Index> files_called(const Audit& audit, const std::vector<std::string>& paths) {
  const auto where = [&](const auto& matches) {
    std::vector<Index> found;
    for (Index i = 0; i < audit.files.size(); ++i) {
      if (matches(audit.files[i])) found.push_back(i);
    }
    return found;
  };
  for (const std::string& path : paths) {
    if (std::vector<Index> found = where([&](const File& file) { return file.path == path; }); !found.empty())
      return found;
  }
  std::string_view end = paths.front();
  const std::string_view tree = end.starts_with('@') ? base::pop_name(end).substr(1) : "";
  const std::string ending = end.starts_with('/') ? std::string(end) : "/" + std::string(end);
  return where([&](const File& file) {
    return file.path.ends_with(ending) && (tree.empty() || audit.origins[file.origin].name == tree);
  });
}

}  // namespace

std::string whence(const Origin& origin) {
  const bool is_named = origin.kind < Origin::Kind::Toolchain || !origin.package.empty();
  return line("  from " + describe(origin)) + (is_named ? line("  through " + chain_of(origin)) : "");
}

void add_origin(base::JsonObject& object, const Origin& origin) {
  object.text("origin", origin.label())
      .text("originKind", origin_kinds[static_cast<size_t>(origin.kind)])
      .texts("chain", origin.chain);
}

std::string document(std::string_view type, const std::vector<base::JsonObject>& answers) {
  return base::JsonObject().text("type", type).number("version", 1).objects("answers", answers).str() + "\n";
}

std::string answer_file(Audit audit, const std::vector<std::string>& paths, bool json) {
  for (Index origin = 0; origin < audit.origins.size(); ++origin) {
    for (const Patch& patch : audit.origins[origin].patches) {
      audit.steps.push_back({.kind = std::string(actions::kind("patch")),
                             .label = audit.origins[origin].label(),
                             .reads = {static_cast<Index>(audit.files.size())}});
      audit.files.push_back({patch.path, patch.digest, origin});
    }
  }
  const std::vector<Index> found = files_called(audit, paths);
  if (found.empty()) {
    throw base::Error("AUD0004", fmt::format("no step of '{}' read a file '{}'", audit.path, paths.front()),
                      "give its path, the end of its path, or @TREE/PATH; `--json` lists all that was read");
  }
  std::map<Index, std::vector<std::string>> readers;
  for (const Index index : found) readers[index];
  for (const Step& step : audit.steps) {
    for (const Index read : step.reads) {
      if (const auto known = readers.find(read); known != readers.end())
        known->second.push_back(step.kind + " " + step.label);
    }
  }
  std::vector<base::JsonObject> answers;
  std::string all;
  for (const auto& [index, steps] : readers) {
    const File& file = audit.files[index];
    const std::string digest = file.digest ? file.digest->hex() : "";
    const std::string maker =
        file.maker ? audit.steps[*file.maker].kind + " " + audit.steps[*file.maker].label : "";
    std::vector<std::string> taken;
    for (const Object& object : audit.objects) {
      if (object.taken && object.path == file.path && !object.member.empty()) taken.push_back(object.member);
    }
    base::JsonObject& answer = answers.emplace_back();
    add_origin(answer.text("path", file.path).text("sha256", digest), audit.origins[file.origin]);
    answer.text("maker", maker).texts("readBy", steps).texts("members", taken);
    std::string text = line(file.path) + (digest.empty() ? "" : "  sha256:" + digest + "\n") +
                       whence(audit.origins[file.origin]);
    if (!maker.empty()) text += line("  made by " + maker);
    for (const auto& [words, list] :
         {std::pair("  read by ", &steps), std::pair("  gave the member ", &std::as_const(taken))}) {
      for (size_t i = 0; i < std::min(list->size(), most_listed); ++i) text += line(words + (*list)[i]);
      if (list->size() > most_listed) text += fmt::format("  and {} more\n", list->size() - most_listed);
    }
    all += text;
  }
  return json ? document("audit-file", answers) : all;
}

std::optional<base::Diagnostic> denial(const Audit& audit, const std::string& kind) {
  const bool host = kind == "host";
  const auto is_host = [&](Index origin) { return audit.origins[origin].kind == Origin::Kind::Host; };
  std::vector<std::string> found;
  for (const Object& object : audit.objects) {
    if (object.taken && (host ? is_host(object.origin) : object.prebuilt))
      found.push_back(object.member.empty() ? object.path
                                            : fmt::format("{}({})", object.path, object.member));
  }
  for (const Need& need : audit.needs) {
    if (!need.file) continue;
    const File& file = audit.files[*need.file];
    if (host ? is_host(file.origin) : is_prebuilt(audit, file))
      found.push_back(file.path + ", which it was linked against");
  }
  // A library of this machine is a tool, unless a step copied it.
  std::set<base::Digest> made;
  for (const File& file : audit.files) {
    if (file.maker && file.digest) made.insert(*file.digest);
  }
  std::vector<bool> listed(audit.files.size());
  for (const Step& step : host ? std::span(audit.steps) : std::span<const Step>()) {
    if (!step.key && !step.observed)
      found.push_back(
          fmt::format("whatever the {} step for '{}' read, which was not observed", step.kind, step.label));
    // What a link took of the files that it read is above.
    for (const Index read : actions::product_of(step.kind) == actions::Product::Binary
                                ? std::span<const Index>()
                                : std::span(step.reads)) {
      const File& file = audit.files[read];
      const bool only_ran = file.is_tool && !(file.digest && made.contains(*file.digest));
      if (!is_host(file.origin) || only_ran || listed[read]) continue;
      listed[read] = true;
      found.push_back(fmt::format("{}, read for '{}'", file.path, step.label));
    }
  }
  if (found.empty()) return std::nullopt;
  if (found.size() > most_listed) {
    const size_t more = found.size() - most_listed;
    found.resize(most_listed);
    found.push_back(fmt::format("and {} more", more));
  }
  return base::Diagnostic{
      .code = "AUD0003",
      .message = fmt::format("'{}' holds {}", audit.path, host ? "bytes of this machine" : "prebuilt code"),
      .help = host ? "build with the zig toolchain, and take libraries as sources, not through `libs` or "
                     "`pkgConfig`"
                   : "build those libraries from their sources",
      .notes = std::move(found)};
}

}  // namespace audit
