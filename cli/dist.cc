// dist: installs into a folder of its own, adds the notices, and writes that and the audits to out/dist/.
#include <fcntl.h>
#include <fmt/core.h>

#include "actions/link/binary.h"
#include "actions/link/strip.h"
#include "actions/pack/pack.h"
#include "audit/formats/formats.h"
#include "audit/formats/stamp.h"
#include "audit/inspect.h"
#include "audit/json.h"
#include "audit/notices.h"
#include "base/filesystem.h"
#include "cli/commands.h"
#include "cli/install.h"
#include "engine/output_list.h"

namespace cli {
namespace {

constexpr std::string_view dist_folder = "out/dist";
// Only a CMake or Meson project can tell.
constexpr std::string_view prefix = "/usr/local";

// One target's files, which all appear in out/dist/ once they are all written.
class Release {
 public:
  Release(Builder& builder, const actions::Platform& platform, const Options& options, Console& console)
      : builder_(builder),
        platform_(platform),
        options_(options),
        console_(console),
        folders_(builder.folders()),
        scratch_(folders_.on_disk(base::join(dist_folder, ".partial"))),
        time_(std::max(audit::source_date().value_or(0), actions::earliest_archive_time)) {}
  Release(const Release&) = delete;
  Release& operator=(const Release&) = delete;
  ~Release() {
    try {
      base::remove_tree(scratch_);
    } catch (const base::Error&) {
      // The next `dist` or `clean` removes it.
    }
  }

  bool make() {
    builder_.output_base().prepare(builder_.output_base().state_path(output_folder()));
    engine::OutputList(folders_).add(base::join(dist_folder, ".partial"), true);
    base::remove_tree(scratch_);
    const std::optional<std::vector<std::string>> files =
        build_and_install(builder_, platform_, options_, scratch_ + "/root");
    if (!files) return false;
    const project::InstallPlan& plan = builder_.install();
    if (files->empty())
      throw base::Error("CLI0001", "there is nothing to ship",
                        "add a [bin.NAME], a library, or `files` under [install]");
    for (const std::string& file : *files) {
      if (file.starts_with('/')) {
        throw base::Error("CLI0001",
                          fmt::format("the project installs '{}', which lies outside its prefix",
                                      file.substr(scratch_.size() + 5)),
                          "set its option for that folder to a relative path, with -D");
      }
      add_audit(file);
    }
    const audit::Notices notices = audit::gather_notices(audits_, folders_);
    for (const base::Diagnostic& warning : notices.warnings) builder_.report().notice(warning);
    for (const auto& [path, text] : notices.files)
      base::write_file(fmt::format("{}/share/licenses/{}/{}", stage(), plan.name, path), text);

    const std::string top = fmt::format("{}{}{}-{}", plan.name, plan.version.empty() ? "" : "-",
                                        base::replace_all(plan.version, "/", "-"), platform_.name());
    // The archive comes last, so that whoever sees it finds the rest.
    actions::pack(stage(), top, beside(top + (platform_.format == actions::Format::Pe ? ".zip" : ".tar.gz")),
                  time_);
    publish();
    return true;
  }

 private:
  std::string output_folder() const { return project::output_folder(options_.request.profile, platform_); }
  bool is_cross() const { return platform_.name() != actions::host_platform().triple; }
  std::string stage() const { return fmt::format("{}/root{}", scratch_, prefix); }
  std::string beside(const std::string& name) { return base::join(scratch_, names_.emplace_back(name)); }

  // The files of all targets lie in one folder, so those of a cross build have the triple in their names.
  std::string stem_for(const std::string& file) {
    const std::string ending = is_cross() ? "-" + platform_.name() : "";
    std::string_view name = base::basename(file);
    if (name.ends_with(".exe") || name.ends_with(".wasm")) name.remove_suffix(base::extension(name).size());
    const std::string stem = std::string(name) + ending;
    return stems_.insert(stem).second ? stem : base::replace_all(file, "/", "-") + ending;
  }

  void add_audit(const std::string& file) {
    const std::string path = base::join(stage(), file);
    if (base::type_of(path) != base::FileType::File) return;
    const base::MappedFile bytes(path);
    const audit::Subject* subject = subjects().of_copy(base::basename(file), bytes.bytes());
    if (subject == nullptr) {
      if (actions::is_linked_file(bytes.bytes()) || file.ends_with(".a"))
        builder_.report().notice(
            {.code = "AUD0001",
             .message =
                 fmt::format("'{}' has no audit and no notices, since no link of this build made it", file),
             .help = "if it needs a licence text, add that with `files` under [install]",
             .severity = base::Severity::Warning});
      return;
    }
    audit::Audit found = audit::inspect(*subject, {.symbols = true});
    if (found.objects.empty()) return;
    if (const base::Digest shipped = base::Digest::of(bytes.bytes()); shipped != found.digest) {
      found.notes.push_back(
          fmt::format("The project's install step changed the linked file, sha256:{}, but not its code.",
                      found.digest.hex()));
      found.digest = shipped;
      found.size = bytes.bytes().size();
    }
    // These say when and where it was built, and would differ from run to run.
    found.built = time_;
    for (audit::Step& step : found.steps) {
      step.outcome.clear();
      // Of another step, the lack of a key says that it ran outside the sandbox.
      if (step.observed) step.key.reset();
    }

    const std::string stem = stem_for(file);
    base::write_file(beside(stem + ".audit.json"), audit::write_json(found));
    base::write_file(beside(stem + ".cdx.json"), audit::cyclonedx(found));
    base::write_file(beside(stem + ".spdx.json"), audit::spdx(found));
    add_symbols(*subject, file);
    found.symbols = {};
    audits_.push_back(std::move(found));
  }

  // A debugger looks for them by their own name, so a cross build has them in a folder.
  void add_symbols(const audit::Subject& subject, const std::string& file) {
    const std::string folder = is_cross() ? "symbols-" + platform_.name() : "";
    const std::string binary(base::basename(subject.path));
    earlier_symbols_.push_back(
        base::join(folder, actions::symbols_name(platform_, actions::Stripping::Split, binary)));
    const std::string symbols = audit::split_symbols_of(subject);
    if (symbols.empty()) return;
    std::string name = base::join(folder, base::basename(symbols));
    if (std::ranges::count(names_, name) > 0)
      name = base::join(base::join(folder, base::parent(file)), base::basename(symbols));
    const std::string copy = beside(name);
    base::make_folders(std::string(base::parent(copy)));
    base::copy_data(base::open_file(folders_.on_disk(symbols), O_RDONLY).get(),
                    base::create_file(copy, 0666).get(), copy);
  }

  audit::Subjects& subjects() {
    return subjects_ ? *subjects_ : subjects_.emplace(folders_, output_folder());
  }

  void publish() {
    engine::OutputList list(folders_);
    // Symbols of an earlier build must not lie beside this one's archive.
    for (const std::string& name : earlier_symbols_) list.discard(base::join(dist_folder, name));
    std::vector<std::string> paths;
    for (const std::string& name : names_) {
      const std::string path = base::join(dist_folder, name);
      list.add(path, false);
      base::make_folders(folders_.on_disk(base::parent(path)));
      base::move_file(base::join(scratch_, name), paths.emplace_back(folders_.on_disk(path)));
    }
    if (console_.is_json())
      Console::emit(Console::event("dist")
                        .text("target", platform_.name())
                        .text("archive", paths.back())
                        .texts("files", paths));
    console_.status("Packed", fmt::format("{}, with {} beside it", base::join(dist_folder, names_.back()),
                                          base::counted(names_.size() - 1, "file")));
  }

  Builder& builder_;
  const actions::Platform& platform_;
  const Options& options_;
  Console& console_;
  const engine::Folders& folders_;
  std::string scratch_;
  int64_t time_;
  std::optional<audit::Subjects> subjects_;
  std::vector<audit::Audit> audits_;
  std::set<std::string> stems_;
  std::vector<std::string> names_;
  std::vector<std::string> earlier_symbols_;
};

}  // namespace

int dist(const Options& options, Console& console) {
  Options installing = options;
  installing.prefix = prefix;
  Builder builder(installing, console);
  for (const actions::Platform& platform : options.targets) {
    if (!Release(builder, platform, installing, console).make() && !options.keep_going) break;
  }
  builder.finish();
  return builder.status();
}

}  // namespace cli
