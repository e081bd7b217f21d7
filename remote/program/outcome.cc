#include "remote/program/outcome.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "remote/program/messages.h"

namespace remote {
namespace {

// A few messages that name each other twice can stand for more paths than any disk holds.
constexpr size_t most_paths = 1'000'000;
constexpr size_t longest_path = 4096;

class OutcomeReader {
 public:
  OutcomeReader(Server& server, const RemoteCommand& command) : server_(server), command_(command) {}

  RemoteOutcome read(const reapi::ActionResult& result) {
    outcome_.exit_code = result.exit_code();
    outcome_.log = stream(result.stdout_raw(), result.stdout_digest());
    outcome_.log += stream(result.stderr_raw(), result.stderr_digest());
    for (const reapi::OutputFile& file : result.output_files())
      outcome_.files.push_back({declared(file.path()), blob_of(file.digest()), file.is_executable()});
    for (const reapi::OutputDirectory& folder : result.output_directories())
      add_tree(declared(folder.path()), blob_of(folder.tree_digest()));
    // A server that serves old clients too lists each link in both ways.
    if (!result.output_symlinks().empty()) {
      add_links(result.output_symlinks());
    } else {
      add_links(result.output_file_symlinks());
      add_links(result.output_directory_symlinks());
    }
    return std::move(outcome_);
  }

 private:
  std::string stream(const std::string& raw, const reapi::Digest& digest) {
    return raw.empty() && digest.size_bytes() != 0 ? server_.read_blob(Use::Execute, blob_of(digest)) : raw;
  }

  std::string fresh(std::string path) {
    if (path.size() > longest_path || seen_.size() == most_paths || !seen_.insert(path).second)
      throw malformed("list of outputs");
    return path;
  }

  std::string declared(const std::string& path) {
    if (std::ranges::count(command_.output_files, path) + std::ranges::count(command_.output_folders, path) ==
        0)
      throw Fault(Fault::Kind::Single, "it returned '" + path + "', which is no output of the step");
    return fresh(path);
  }

  std::string child(const std::string& folder, const std::string& name) {
    if (!is_plain_path(name) || base::contains(name, "/")) throw malformed("name of a file");
    return fresh(base::join(folder, name));
  }

  bool stays_among_outputs(const RemoteLink& link) const {
    std::string_view from = base::parent(link.path);
    std::string_view rest = link.target;
    if (rest.empty() || rest.starts_with('/') || rest.find('\0') != std::string_view::npos) return false;
    std::string way_down;
    while (!rest.empty()) {
      const std::string_view name = base::pop_name(rest);
      if (name == "..") {
        // After a name, which may be a link itself, nobody can tell from the text where `..` leads.
        if (from.empty() || !way_down.empty()) return false;
        from = base::parent(from);
      } else if (name != ".") {
        way_down = base::join(way_down, name);
      }
    }
    const std::string end = base::join(from, way_down);
    const auto holds = [&](const std::string& output) { return base::below(output, end).has_value(); };
    return std::ranges::any_of(command_.output_files, holds) ||
           std::ranges::any_of(command_.output_folders, holds);
  }

  void add_link(RemoteLink link) {
    if (!stays_among_outputs(link))
      throw Fault(Fault::Kind::Single, "the link '" + link.path + "' leads out of the step's outputs");
    outcome_.links.push_back(std::move(link));
  }

  void add_links(const google::protobuf::RepeatedPtrField<reapi::OutputSymlink>& links) {
    for (const reapi::OutputSymlink& link : links) add_link({declared(link.path()), link.target()});
  }

  void add_tree(const std::string& path, const Blob& blob) {
    const auto tree = parse<reapi::Tree>(server_.read_blob(Use::Execute, blob), "folder");
    std::map<base::Digest, reapi::Directory> children;
    for (const std::string& bytes : tree.children())
      children[base::Digest::of(bytes)] = parse<reapi::Directory>(bytes, "folder");
    children.try_emplace(base::Digest::of(""));
    add_folder(path, parse<reapi::Directory>(tree.root(), "folder"), children);
  }

  void add_folder(const std::string& path, const reapi::Directory& folder,
                  const std::map<base::Digest, reapi::Directory>& children) {
    outcome_.folders.push_back(path);
    for (const reapi::FileNode& file : folder.files())
      outcome_.files.push_back({child(path, file.name()), blob_of(file.digest()), file.is_executable()});
    for (const reapi::SymlinkNode& link : folder.symlinks())
      add_link({child(path, link.name()), link.target()});
    for (const reapi::DirectoryNode& node : folder.directories()) {
      const auto found = children.find(blob_of(node.digest()).digest);
      if (found == children.end()) throw malformed("folder");
      add_folder(child(path, node.name()), found->second, children);
    }
  }

  Server& server_;
  const RemoteCommand& command_;
  RemoteOutcome outcome_;
  std::set<std::string> seen_;
};

}  // namespace

RemoteOutcome read_outcome(Server& server, const RemoteCommand& command, const reapi::ActionResult& result) {
  return OutcomeReader(server, command).read(result);
}

}  // namespace remote
