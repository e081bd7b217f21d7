#include "audit/notices.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "audit/formats/inventory.h"
#include "audit/prebuilt.h"
#include "base/filesystem.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"

namespace audit {
namespace {

using Texts = std::map<std::string, std::string>;

bool is_named_as_license(std::string_view name) {
  constexpr std::string_view words[] = {"licence", "license", "copying", "copyright", "notice"};
  constexpr std::string_view code[] = {".c",    ".cc", ".cmake", ".cpp",  ".h",  ".in",
                                       ".json", ".py", ".sh",    ".toml", ".yml"};
  const std::string lower = base::lower_case(name);
  return !lower.starts_with('.') && std::ranges::count(code, base::extension(lower)) == 0 &&
         std::ranges::any_of(words, [&](std::string_view word) { return base::contains(lower, word); });
}

void add_text(const std::string& folder, const std::string& inner, Texts& texts) {
  const std::string path = base::join(folder, inner);
  if (base::type_of(base::real_path(path).value_or("")) != base::FileType::File) return;
  std::string text = base::read_file(path).value_or("");
  if (!text.empty()) texts.emplace(inner, std::move(text));
}

Texts usual_texts_in(const std::string& folder) {
  Texts texts;
  for (const base::FolderEntry& entry : base::entries_in(folder)) {
    if (!is_named_as_license(entry.name)) continue;
    add_text(folder, entry.name, texts);
    for (const base::FolderEntry& inner : base::entries_in(base::join(folder, entry.name)))
      add_text(folder, base::join(entry.name, inner.name), texts);
  }
  return texts;
}

Texts texts_matching(const std::string& folder, const std::string& pattern) {
  Texts texts;
  const std::string start(base::parent(pattern.substr(0, pattern.find_first_of("*?[") + 1)));
  if (!base::has_wildcard(pattern)) {
    add_text(folder, pattern, texts);
  } else if (base::real_path(base::join(folder, start))) {
    base::walk_folder(base::join(folder, start), [&](const std::string& inner, base::FileType /*type*/) {
      if (base::path_matches(pattern, base::join(start, inner)))
        add_text(folder, base::join(start, inner), texts);
    });
  }
  return texts;
}

Texts texts_of(const Origin& origin, const engine::Folders& folders) {
  std::string folder = base::real_path(folders.on_disk(origin.folder)).value_or("");
  Texts texts;
  if (!origin.license_files) {
    // A repository with several packages has its licence at the top.
    for (size_t up = 0; texts.empty() && up <= origin.depth; ++up, folder = std::string(base::parent(folder)))
      texts = usual_texts_in(folder);
    return texts;
  }
  for (const std::string& pattern : *origin.license_files) {
    Texts found = pattern.starts_with("./")
                      ? texts_matching(folders.on_disk(origin.declared_in), pattern.substr(2))
                      : texts_matching(folder, pattern);
    if (found.empty()) {
      throw base::Error(
          "AUD0008",
          fmt::format("`licenseFiles` of '{}' has '{}', which matches no text", origin.label(), pattern),
          "write it from the component's own folder, or start it with ./ for the folder of the manifest that "
          "has the key");
    }
    for (auto& [path, text] : found) {
      std::string name(base::basename(path));
      texts.emplace(texts.contains(name) ? base::replace_all(path, "/", "-") : name, std::move(text));
    }
  }
  return texts;
}

class Gatherer {
 public:
  explicit Gatherer(const engine::Folders& folders) : folders_(folders) {}

  void add(const Audit& audit) {
    for (const Component& component : inventory(audit)) {
      const Origin* origin = component.origin;
      if (component.role == Component::Role::Archive && component.is_of_host &&
          !is_compiler_support(component.name))
        of_host_.insert(component.name);
      if (origin == nullptr || component.is_tool || origin->kind == Origin::Kind::Host) continue;
      // Only what a link took of a toolchain is in the output.
      if (origin->kind == Origin::Kind::Toolchain && !origin->is_runtime &&
          (!component.is_linked || origin->folder.empty()))
        continue;
      const bool has_trees = std::ranges::any_of(
          origin->uses, [&](Index used) { return audit.origins[used].kind == Origin::Kind::Tree; });
      add(component, origin->is_member || origin->license_files || (has_trees && !component.is_linked));
    }
  }

  Notices finish() && {
    if (!missing_.empty()) {
      throw base::Error(
          {.code = "AUD0008",
           .message = fmt::format("there is no licence text for {}",
                                  base::join_words({missing_.begin(), missing_.end()}, ", ")),
           .help =
               R"(where a manifest names it, add licenseFiles = ["PATH"]; if it needs no notice, write licenseFiles = [])",
           .notes = {
               "Tenon looks in its top folder for names such as LICENSE, COPYING, COPYRIGHT and NOTICE"}});
    }
    std::string index =
        "This archive holds code of the components below. Each has its licence texts in a folder beside this "
        "file.\n";
    for (const auto& [folder, entry] : entries_) index += entry;
    if (!entries_.empty()) notices_.files["NOTICES.txt"] = index;
    if (!of_host_.empty()) {
      notices_.warnings.push_back(
          {.code = "AUD0008",
           .message = "the notices lack the libraries that were linked from this machine: " +
                      base::join_words({of_host_.begin(), of_host_.end()}, ", "),
           .help = "add their licence texts with `files` under [install]",
           .severity = base::Severity::Warning});
    }
    return std::move(notices_);
  }

 private:
  void add(const Component& component, bool may_lack_text) {
    const Origin& origin = *component.origin;
    if (!seen_.insert(origin.label() + " " + origin.version).second) return;
    Texts texts = texts_of(origin, folders_);
    if (texts.empty()) {
      if (!may_lack_text) missing_.insert("'" + origin.label() + "'");
      return;
    }
    std::string folder =
        origin.name + (origin.version.empty() ? "" : "-" + base::replace_all(origin.version, "/", "-"));
    while (entries_.contains(folder)) folder += "+";
    std::string& entry = entries_[folder] =
        "\n" + base::printable(origin.name + (origin.version.empty() ? "" : " " + origin.version)) + "\n";
    for (const auto& [label, value] :
         {std::pair("licence", &origin.license), std::pair("by", &origin.supplier)}) {
      if (!value->empty()) entry += fmt::format("  {}: {}\n", label, base::printable(*value));
    }
    for (auto& [path, text] : texts) {
      entry += "  text: " + base::printable(base::join(folder, path)) + "\n";
      notices_.files[base::join(folder, path)] = std::move(text);
    }
  }

  const engine::Folders& folders_;
  std::set<std::string> seen_;
  std::set<std::string> missing_;
  std::set<std::string> of_host_;
  std::map<std::string, std::string> entries_;  // of the index, by their folders
  Notices notices_;
};

}  // namespace

Notices gather_notices(const std::vector<Audit>& audits, const engine::Folders& folders) {
  Gatherer gatherer(folders);
  for (const Audit& audit : audits) gatherer.add(audit);
  return std::move(gatherer).finish();
}

}  // namespace audit
