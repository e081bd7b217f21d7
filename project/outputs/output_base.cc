#include "project/outputs/output_base.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "actions/paths.h"
#include "base/stamp.h"
#include "project/foreign.h"
#include "project/manifest/parse.h"
#include "project/outputs/unlisted_outputs.h"
#include "sandbox/out_mark.h"

namespace project {
namespace {

std::vector<base::FolderEntry> folders_in(const std::string& path) {
  std::vector<base::FolderEntry> entries = base::entries_in(path);
  std::erase_if(entries, [](const base::FolderEntry& entry) { return entry.type != base::FileType::Folder; });
  return entries;
}

constexpr std::string_view ignore_file = "out/.gitignore";
constexpr std::string_view ignore_all = "*\n";

// Only Tenon spells a link so, which tells it from one to another tool's folder, even after that has gone.
constexpr std::string_view moved_database = "/./compile_commands.json";

bool starts_with_target(std::string_view name) {
  return actions::parse_triple(
             name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-")))
      .has_value();
}

// Whether the text starts with a path into one of the folders of out/.
bool starts_in_out(std::string_view text) {
  const auto starts_with = [&](std::string_view folder) { return text.starts_with(folder); };
  if (std::ranges::any_of(actions::fixed_folders, starts_with)) return true;
  base::pop_name(text);
  return is_valid_name(base::pop_name(text)) && starts_with_target(base::pop_name(text));
}

// What a folder may hold and count as empty: Tenon's lock, and what git or a new file system needs.
bool is_placeholder(const base::FolderEntry& entry) {
  constexpr std::string_view names[] = {".lock", ".gitignore", ".gitkeep", ".keep", "lost+found"};
  return std::ranges::count(names, entry.name) > 0;
}

// Whether it is marked, or holds nothing but such folders, as out/ does after `--out out/ci`.
bool is_other_out(const std::string& folder) {
  if (base::type_of(folder) != base::FileType::Folder) return false;
  if (base::type_of(base::join(folder, sandbox::out_mark)) == base::FileType::File) return true;
  const auto entries = base::list_folder(folder);
  return entries && !entries->empty() && std::ranges::all_of(*entries, [&](const base::FolderEntry& entry) {
           return is_other_out(base::join(folder, entry.name));
         });
}

std::optional<std::string> first_content(const std::string& folder) {
  const std::vector<base::FolderEntry> entries = base::entries_in(folder);
  const auto found = std::ranges::find_if_not(entries, [&](const base::FolderEntry& entry) {
    return is_placeholder(entry) || is_other_out(base::join(folder, entry.name));
  });
  return found == entries.end() ? std::nullopt : std::optional(found->name);
}

bool is_marked(const engine::Folders& folders) {
  return base::type_of(base::join(folders.out, sandbox::out_mark)) == base::FileType::File;
}

void refuse_foreign_out(const engine::Folders& folders) {
  if (!is_foreign_out(folders)) return;
  const std::optional<std::string> content = first_content(folders.out);
  throw base::Error("ENV0008",
                    fmt::format("'{}' is not Tenon's folder: {}", folders.out,
                                content ? "it holds '" + *content + "'" : "it is a file"),
                    "move it away, or name a new or empty folder with `--out DIR` or TENON_OUT_DIR");
}

// The mark's text. It is relative, so that a project and its folder can move together.
std::string way_to_project(const engine::Folders& folders) {
  return base::relative_to(base::real_path(folders.out).value_or(folders.out), folders.root) + "\n";
}

// For an out/ without a list. Every build leaves the staging folder and a .gitignore.
void adopt_all(const engine::Folders& folders, engine::OutputList& list) {
  adopt_outputs(folders, list);
  if (base::type_of(folders.on_disk(engine::staging_folder)) == base::FileType::Folder)
    list.adopt(std::string(ignore_file), {});
}

}  // namespace

std::string output_folder(const std::string& profile, const actions::Platform& platform) {
  if (!is_valid_name(profile)) {
    throw base::Error("CLI0001", fmt::format("there is no profile '{}'", profile),
                      "use debug, release, or one of the manifest's");
  }
  return fmt::format("{}/{}/{}", actions::out_folder, profile, platform.name());
}

std::vector<std::string> output_folders(const engine::Folders& folders) {
  std::vector<std::string> found;
  for (const base::FolderEntry& profile : folders_in(folders.out)) {
    const std::string above = base::join(actions::out_folder, profile.name);
    for (const base::FolderEntry& triple : folders_in(folders.on_disk(above))) {
      std::string folder = base::join(above, triple.name);
      if (starts_with_target(triple.name) &&
          base::type_of(folders.on_disk(folder + "/.state")) == base::FileType::File)
        found.push_back(std::move(folder));
    }
  }
  return found;
}

void remove_records(const engine::Folders& folders, const std::string& output_folder) {
  const std::string folder = folders.on_disk(output_folder);
  base::remove_tree(base::join(folder, actions::audit_folder));
  base::remove_tree(base::join(folder, ".state"));
  if (rmdir(folder.c_str()) == 0) rmdir(std::string(base::parent(folder)).c_str());
}

std::string with_real_out(const engine::Folders& folders, std::string_view text) {
  constexpr std::string_view options[] = {"",         "-I",      "-L",         "-B",      "-F",
                                          "-isystem", "-iquote", "-idirafter", "-include"};
  if (!folders.has_moved_out()) return std::string(text);
  const std::string name = std::string(actions::out_folder) + "/";
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(name, at)) != std::string_view::npos; at += name.size()) {
    const size_t word = text.find_last_of(" \t\n\"'`(=,:", at) + 1;
    const std::string before = base::without_colour(text.substr(word, at - word));
    if (std::ranges::count(options, before) == 0 || !starts_in_out(text.substr(at))) continue;
    result.append(text.substr(done, at - done)).append(folders.out);
    done = at + actions::out_folder.size();
  }
  return result.append(text.substr(done));
}

bool is_foreign_out(const engine::Folders& folders) {
  if (is_marked(folders)) return false;
  const base::FileType type = base::stamp_at(AT_FDCWD, folders.out.c_str(), true).type;
  if (type != base::FileType::Folder) return type != base::FileType::Absent;
  if (!first_content(folders.out)) return false;
  // One that has no mark is known by what every build leaves. Another Tenon may also have marked it by now.
  const bool has_own_files =
      base::type_of(folders.on_disk(engine::staging_folder)) == base::FileType::Folder &&
      base::type_of(base::join(folders.out, ".lock")) == base::FileType::File;
  return !has_own_files && output_folders(folders).empty() && !is_marked(folders);
}

std::string compile_commands_target(const engine::Folders& folders) {
  return folders.has_moved_out() ? folders.out + std::string(moved_database)
                                 : base::join(actions::out_folder, compile_commands_name);
}

bool has_own_compile_commands(const std::string& root) {
  const std::string target = base::read_link(base::join(root, compile_commands_name)).value_or("");
  return target.ends_with(moved_database) ||
         (target == compile_commands_target({root}) && !is_foreign_out({root}));
}

std::optional<base::Diagnostic> link_compile_commands(engine::Engine& engine) {
  const std::string link = base::join(engine.root(), compile_commands_name);
  if (base::type_of(link) == base::FileType::Absent || has_own_compile_commands(engine.root())) {
    try {
      engine.publisher().link(std::string(compile_commands_name), compile_commands_target(engine.folders()));
    } catch (const base::Error&) {
      if (access(engine.root().c_str(), W_OK) == 0) throw;
    }
    return std::nullopt;
  }
  engine.reads().stamp(link);
  return base::Diagnostic{.code = "ENV0005",
                          .message = "compile_commands.json is not Tenon's, and was left alone",
                          .help = "remove it, and editors will see this build's commands",
                          .severity = base::Severity::Note};
}

OutputBase::OutputBase(engine::Folders folders, const std::function<void()>& waiting)
    : folders_(std::move(folders)) {
  // Another Tenon may be midway, so the answer is sure only under the lock. But no lock file is made in
  // someone else's folder.
  if (is_foreign_out(folders_) && base::type_of(in_out(".lock")) != base::FileType::File)
    refuse_foreign_out(folders_);
  try {
    lock(waiting);
  } catch (const base::Error& error) {
    base::Diagnostic fault = error.diagnostic();
    fault.help = "name a folder that Tenon can write to, with `--out DIR` or TENON_OUT_DIR";
    throw base::Error(fault);
  }
  refuse_foreign_out(folders_);
  refuse_other_project();
}

// A project that has gone is taken to have moved here.
void OutputBase::refuse_other_project() const {
  if (!folders_.has_moved_out() && base::type_of(folders_.out) == base::FileType::Folder) return;
  // An out/ without a mark is that of the folder above it.
  const bool is_used_out = base::basename(folders_.out) == actions::out_folder && first_content(folders_.out);
  std::string way = base::read_file(in_out(sandbox::out_mark)).value_or(is_used_out ? "..\n" : "");
  if (!way.ends_with('\n')) return;
  way.pop_back();
  const std::optional<std::string> owner = base::real_path(in_out(way));
  if (!owner || *owner == root() ||
      (base::type_of(base::join(*owner, manifest_name)) == base::FileType::Absent && !has_build_file(*owner)))
    return;
  throw base::Error(
      "ENV0008", fmt::format("'{}' holds the outputs of the project in '{}'", folders_.out, *owner),
      "give each project a folder of its own with `--out DIR`, or run `tenon clean` for that one");
}

void OutputBase::mark() const {
  const std::string way = way_to_project(folders_);
  if (base::read_file(in_out(sandbox::out_mark)) == way) return;
  base::remove_tree(in_out(sandbox::out_mark));
  base::write_file(in_out(sandbox::out_mark), way);
}

void OutputBase::lock(const std::function<void()>& waiting) {
  const std::string path = in_out(".lock");
  // `clean` removes the file that others may be waiting on.
  do {
    lock_ = base::try_open(path, O_RDONLY);
    if (!lock_) lock_ = base::create_file(path, 0666);
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) continue;
    if (errno != EWOULDBLOCK) base::throw_system_error("lock", path);
    waiting();
    if (TEMP_FAILURE_RETRY(flock(lock_.get(), LOCK_EX)) != 0) base::throw_system_error("lock", path);
  } while (base::stamp_of_fd(lock_.get()).inode != base::stamp_of(path.c_str()).inode);
}

std::string OutputBase::in_out(std::string_view name) const { return base::join(folders_.out, name); }

std::string OutputBase::second_root() const { return in_out(".verify"); }

std::string OutputBase::state_path(const std::string& output_folder) const {
  return folders_.on_disk(output_folder + "/.state");
}

void OutputBase::prepare(const std::string& state_path) const {
  mark();
  if (base::type_of(folders_.on_disk(engine::OutputList::path)) == base::FileType::Absent) {
    engine::OutputList list(folders_);
    adopt_all(folders_, list);
    list.save();
  }
  // It also makes its folder one of `output_folders`.
  if (base::type_of(state_path) == base::FileType::Absent) base::write_file(state_path, "");
  base::make_folders(folders_.on_disk(actions::output_folder));
  if (base::type_of(folders_.on_disk(ignore_file)) == base::FileType::Absent) {
    engine::OutputList(folders_).add(std::string(ignore_file), false);
    base::write_file(folders_.on_disk(ignore_file), ignore_all);
  }
}

void OutputBase::clean() const {
  const std::string link = base::join(root(), compile_commands_name);
  // The sources may be read-only.
  if (base::read_link(link) == compile_commands_target(folders_)) unlink(link.c_str());

  engine::OutputList list(folders_);
  const std::string list_file = folders_.on_disk(engine::OutputList::path);
  if (base::type_of(list_file) == base::FileType::Absent) adopt_all(folders_, list);
  std::vector<std::string> outputs;
  for (const auto& [path, item] : list.items()) outputs.push_back(path);
  if (base::read_file(folders_.on_disk(ignore_file)) != ignore_all) std::erase(outputs, ignore_file);
  const std::vector<std::string> own = own_output_folders(folders_, list);
  remove_outputs(folders_, list, std::move(outputs));
  for (const std::string& folder : own) remove_records(folders_, folder);
  unlink(folders_.on_disk(actions::output_path("unit.o")).c_str());  // of a command run by hand
  for (const std::string_view folder : actions::fixed_folders) rmdir(folders_.on_disk(folder).c_str());
  for (const std::string& path : {list_file, folders_.on_disk(engine::staging_folder), second_root(),
                                  in_out(compile_commands_name), in_out(".state"), in_out(sandbox::out_mark)})
    base::remove_tree(path);
  // Files that the user has put there must not get the next build refused.
  if (first_content(folders_.out)) mark();
  base::remove_tree(in_out(".lock"));
  rmdir(folders_.out.c_str());
}

}  // namespace project
