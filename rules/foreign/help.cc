#include "rules/foreign/help.h"

#include <fmt/core.h>

#include "actions/compile/messages.h"
#include "actions/foreign/configure_log.h"
#include "actions/foreign/meson_files.h"
#include "actions/link/faults.h"
#include "actions/toolchain/link_options.h"
#include "base/filesystem.h"
#include "project/manifest/document.h"
#include "rules/foreign/link_options.h"
#include "rules/foreign/steps.h"
#include "rules/link/openmp.h"

namespace rules {
namespace {

using project::toml_string;

struct Download {
  std::string name;
  std::string keys;  // of the dependency that would supply it
};

std::string between(std::string_view text, std::string_view before, std::string_view end) {
  const size_t at = text.find(before);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + before.size());
  return std::string(text.substr(0, text.find_first_of(end)));
}

std::string git_keys(const std::string& url, const std::string& revision) {
  const bool is_commit =
      revision.size() >= 7 && revision.find_first_not_of("0123456789abcdef") == std::string::npos;
  const bool is_head = revision.empty() || base::lower_case(revision) == "head";
  const bool is_branch = revision == "main" || revision == "master";
  return "git = " + toml_string(url) +
         (is_head ? ""
                  : fmt::format(", {} = {}",
                                is_commit   ? "rev"
                                : is_branch ? "branch"
                                            : "tag",
                                toml_string(revision)));
}

std::string url_keys(const std::string& url, const std::string& sha256) {
  return fmt::format("url = {}, hash = {}", toml_string(url),
                     toml_string("sha256:" + (sha256.empty() ? "..." : base::lower_case(sha256))));
}

// FetchContent and ExternalProject write what they are to download, and a stamp when they have it.
std::optional<Download> download_in(const std::map<std::string, std::string>& files) {
  const auto text_of = [&](const std::string& name) {
    const auto found = files.find(name);
    return found == files.end() ? "" : base::read_file(found->second).value_or("");
  };
  for (const auto& [file, path] : files) {
    if (!file.ends_with("-gitinfo.txt") && !file.ends_with("-urlinfo.txt")) continue;
    const std::string step = file.substr(0, file.rfind('-'));
    if (files.contains(step + "-download") || files.contains(step + "-complete")) continue;
    const std::string name = step.ends_with("-populate") ? step.substr(0, step.rfind('-')) : step;
    const std::string info = text_of(file);
    if (file.ends_with("-gitinfo.txt"))
      return Download{name, git_keys(between(info, "\nrepository=", "\n"),
                                     between(text_of(step + "-gitclone.cmake"), "checkout \"", "\""))};
    if (const std::string url = between(info, "\nurl(s)=", ";\n"); base::contains(url, "://"))
      return Download{name, url_keys(url, between(info, "\nhash=SHA256=", "\n"))};
  }
  return std::nullopt;
}

std::optional<Download> cmake_download(const std::string& folder) {
  std::map<std::string, std::string> files;
  if (base::type_of(folder) != base::FileType::Folder) return std::nullopt;
  base::walk_folder(folder, [&](const std::string& inner, base::FileType /*type*/) {
    files.emplace(base::basename(inner), base::join(folder, inner));
  });
  return download_in(files);
}

std::optional<Download> meson_download(const ForeignProject& project, std::string_view log) {
  if (!base::contains(log, "downloading is disabled")) return std::nullopt;
  std::optional<Download> last;
  size_t last_at = 0;
  for (const base::FolderEntry& entry :
       project.top.root->tree->list(base::join(project.top.inner, "subprojects"))) {
    if (!entry.name.ends_with(".wrap")) continue;
    const std::string name = entry.name.substr(0, entry.name.rfind('.'));
    const size_t at = log.rfind(name);
    if (last && (at == std::string_view::npos || at < last_at)) continue;
    last_at = at == std::string_view::npos ? 0 : at;
    actions::Options keys = actions::read_wrap(
        base::read_file(base::join(project.top.disk(), "subprojects/" + entry.name)).value_or(""));
    last = {name, keys.contains("url") ? git_keys(keys["url"], keys["revision"])
                                       : url_keys(keys["source_url"], keys["source_hash"])};
  }
  return last;
}

std::string how_to_supply(const ForeignProject& project, const std::string& name, const std::string& keys) {
  const std::string line =
      fmt::format("add {} = {{ {} }} under [dependencies]", project::toml_key(name), keys);
  if (project.scripted) return fmt::format("{} in {}", line, project.package().manifest_path());
  if (!project.package().is_member)
    return fmt::format("{}, and uses = [\"{}\"] to the line of '{}'", line, name, project.package().name());
  if (!project.keys.is_implied) return fmt::format("{} in {}", line, project.package().manifest_path());
  return fmt::format("write a {} with [package], name = \"{}\" and [{}], and {}",
                     project.package().manifest_path(), project.package().name(),
                     project.is_cmake() ? "cmake" : "meson", line);
}

std::string how_to_ask_for_system(const ForeignProject& project, const std::string& name) {
  if (project.scripted) return fmt::format("add system = [\"{}\"] to the call", name);
  if (!project.package().is_member)
    return fmt::format("add system = [\"{}\"] to the line of '{}'", name, project.package().name());
  return project.keys.is_implied
             ? fmt::format("add `--system {}`", base::shell_line({name}))
             : fmt::format("add system = [\"{}\"] under [{}]", name, project.is_cmake() ? "cmake" : "meson");
}

void explain_missing(const ForeignProject& project, const std::string& name, base::Diagnostic& diagnostic) {
  diagnostic.message += fmt::format(": it did not find '{}'", name);
  if (base::lower_case(name).starts_with("openmp") && !project.context.platform.is_host()) {
    diagnostic.notes.push_back(actions::no_openmp(project.context.platform).message);
    diagnostic.help = "turn off the project's option for OpenMP with -D, or build without --target";
    return;
  }
  const auto is_it = [&](const Package& package) {
    return base::lower_case(package.name()) == base::lower_case(name);
  };
  const Targets used = with_foreign_dependencies(project.target);
  if (std::any_of(used.begin() + 1, used.end(), [&](const Target* each) { return is_it(each->package()); })) {
    diagnostic.notes.emplace_back(
        "that dependency is there, but not as the package or in the version that was asked for");
    diagnostic.help = "look at what it installs in " + project.context.folder +
                      "/.prefix; one without a CMake package is found through pkg-config or FetchContent";
    return;
  }
  const std::deque<Package>& all = project.context.targets.packages().all;
  const auto known = std::ranges::find_if(all, is_it);
  if (known != all.end() && known->is_member && project.is_member()) {
    diagnostic.help =
        how_to_supply(project, known->name(),
                      "path = " + toml_string(base::relative_to(project.package().shown, known->shown)));
    return;
  }
  diagnostic.help =
      "to build it from source, " + how_to_supply(project, base::lower_case(name), "git = \"...\"");
  if (project.settings.finds_all || std::ranges::count(project.settings.system, name) > 0) {
    diagnostic.help = "install it on this machine; or, " + diagnostic.help;
  } else if (project.context.platform.is_host()) {
    diagnostic.notes.emplace_back(
        "a project finds the dependencies that it `uses`, and of this machine only what `system` names");
    diagnostic.help =
        fmt::format("to take this machine's, {}; {}", how_to_ask_for_system(project, name), diagnostic.help);
  }
}

void explain_download(const ForeignProject& project, const Download& download, base::Diagnostic& diagnostic) {
  diagnostic.message += fmt::format(": it wants to download '{}', and steps have no network", download.name);
  diagnostic.help = how_to_supply(project, download.name, download.keys);
}

// The file that it looked for in vain, and that an edge makes which it does not wait for.
const ninja::Node* missed_output(const Configured& configured, const ninja::Edge& edge, std::string_view log,
                                 const engine::Failure& failure) {
  for (const std::string& path : failure.missing) {
    const ninja::Node* node = configured.graph.find(base::relative_to(configured.project.build, path));
    if (node == nullptr) node = configured.graph.find(base::join(sandbox::work_folder, path));
    if (node != nullptr && node->producer != nullptr && node->producer != &edge &&
        !node->producer->is_phony() && base::contains(log, base::basename(path)))
      return node;
  }
  return nullptr;
}

}  // namespace

void explain_configure(const ForeignProject& project, std::string_view log, const engine::Failure& failure,
                       actions::Explanation& explanation) {
  base::Diagnostic& diagnostic = explanation.diagnostics.front();
  std::string errors = actions::configure_errors(log);
  const std::optional<std::string> missing = actions::missing_package(log);
  // CMake names its files from the top of the project.
  if (const std::string top = project.top.label(); !top.empty()) {
    errors = base::replace_all(errors, "CMake Error at /", "\x01");
    errors = base::replace_all(base::replace_all(errors, "CMake Error at ", "CMake Error at " + top + "/"),
                               "\x01", "CMake Error at /");
  }
  explanation.excerpt = std::move(errors);

  const std::string kept = project.context.engine().folders().on_disk(project.build + "@failed");
  if (const std::optional<Download> download =
          project.is_cmake() ? cmake_download(kept) : meson_download(project, log)) {
    explain_download(project, *download, diagnostic);
  } else if (missing) {
    explain_missing(project, *missing, diagnostic);
  } else if (base::contains(log, "attempted static link of dynamic object")) {
    explain_link_options({"-static"}, project, diagnostic);
  } else if (base::contains(log, "Unknown option") && project.context.targets.packages().chosen.size() > 1) {
    diagnostic.help =
        "-D goes to every project that the command acts on; choose one with -p, or put the option under "
        "`options` in its manifest";
  } else if (project.top.root->name.empty() && base::contains(log, project.settings.source + "/../")) {
    diagnostic.help = fmt::format(
        "a project sees only its own folder; put a tenon.toml in the folder above, with `source` under [{}]",
        project.is_cmake() ? "cmake" : "meson");
  }
  if (failure.kept == engine::KeptFiles::None) return;
  base::write_file(base::join(kept, "log"), project.context.registry.as_shown(std::string(log)));
  diagnostic.notes.push_back(
      fmt::format("the whole log is {}@failed/log, beside the files that the step wrote", project.build));
}

void explain_edge(const Configured& configured, const ninja::Edge& edge, std::string_view log,
                  const engine::Failure& failure, actions::Explanation& explanation) {
  const ForeignProject& project = configured.project;
  base::Diagnostic& diagnostic = explanation.diagnostics.front();
  const std::vector<actions::LinkFault> faults =
      actions::read_link_faults(log, project.context.platform.format);
  const std::string header = between(log, "fatal error: '", "'");
  if (const ninja::Node* node = missed_output(configured, edge, log, failure)) {
    diagnostic.notes.push_back(
        fmt::format("it needs '{}', and does not come after the step that makes it; under Ninja that works "
                    "only by chance",
                    node->path));
    diagnostic.help =
        project.is_cmake()
            ? "name that file among the target's sources or in DEPENDS, or call add_dependencies"
            : "name the target that makes it among the sources, or in `depends`";
  } else if (base::contains(log, "[-Werror") && project.is_member()) {
    diagnostic.help =
        fmt::format("the project asks for warnings to be errors; to build it all the same, add `-D {}`",
                    project.is_cmake() ? std::string(no_warnings_as_errors) + "=OFF" : "werror=false");
  } else if (!header.empty() && project.settings.system.empty() && project.context.platform.is_host() &&
             base::type_of("/usr/include/" + header) == base::FileType::File) {
    diagnostic.help =
        fmt::format("this machine has '{}'; to use it, {}", header, how_to_ask_for_system(project, "*"));
  } else if (const std::string url =
                 between(log, "downloading '", "'") + between(log, "Failed to clone repository: '", "'");
             !url.empty()) {
    diagnostic.message += fmt::format(": it wants to download {}, and steps have no network", url);
    diagnostic.help =
        "make that a dependency, and have the project find it with find_package or FetchContent";
  }
  if (makes_binary(edge) && diagnostic.help.empty())
    explain_link_options(base::shell_words(configured.graph.variable(edge, "command")), project, diagnostic);
  if (header == "omp.h" && project.context.toolchain.is_bundled())
    diagnostic.help = openmp_header_help(project.context.platform);
  for (const actions::LinkFault& fault : faults) {
    if (const std::string readable = actions::demangled(fault.name); readable != fault.name)
      diagnostic.notes.push_back(fmt::format("{} is {}", fault.name, readable));
    if (fault.name.starts_with("_Z") && project.context.toolchain.is_bundled() &&
        !project.settings.system.empty() && diagnostic.help.empty())
      diagnostic.help = "a C++ library of this machine is built on libstdc++, and needs `--toolchain host`";
    if (fault.kind == actions::LinkFault::Kind::NoLibrary && diagnostic.help.empty())
      explain_missing(project, fault.name, diagnostic);
  }
}

}  // namespace rules
