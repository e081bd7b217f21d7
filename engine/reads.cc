#include "engine/reads.h"

#include <fcntl.h>

#include "base/path.h"
#include "engine/comments.h"

namespace engine {

base::Stamp Reads::follow(const std::string& path, base::FileStates& seen) {
  constexpr int most_links = 40;
  std::string place = path;
  // A link to a folder on the way needs no file state: if it moves, the end has another inode.
  while (place.size() > 1 && place.ends_with('/')) place.pop_back();
  for (int links = 0; links < most_links; ++links) {
    const base::FileState& file_state = snapshot_.look(place == "/" ? "/." : place);
    seen.push_back(&file_state);
    if (file_state.stamp.type != base::FileType::Link) return file_state.stamp;
    const std::string target = base::read_link(place).value_or("");
    place = target.starts_with('/') ? target : base::join(base::parent(place), target);
  }
  return {};
}

std::optional<std::string> Reads::text(const std::string& path, const base::SizeLimit& limit) {
  const base::Stamp file = stamp(path);
  if (file.type != base::FileType::File) return std::nullopt;
  limit.check(path, file.size);
  std::string text;
  text.reserve(file.size);
  base::read_chunks(base::open_file(path, O_RDONLY).get(), path,
                    [&](std::string_view chunk) { text += chunk; });
  return text;
}

std::optional<std::string> Reads::commented_text(const std::string& path, const base::SizeLimit& limit) {
  std::optional<std::string> read = text(path, limit);
  if (!read) return read;
  read_.commented[read_.whole.back()] = base::Digest::of(without_comments(*read));
  read_.whole.pop_back();
  return read;
}

ModuleLines Reads::module_lines(const std::string& path) {
  const std::optional<std::string> read = text(path);
  if (!read) return ModuleLines::None;
  const ModuleLines lines = module_lines_in(*read);
  read_.sources.emplace_back(read_.whole.back(), lines);
  read_.whole.pop_back();
  return lines;
}

std::optional<std::string> Reads::real_path(const std::string& path) {
  if (stamp(path).type == base::FileType::Absent) return std::nullopt;
  std::optional<std::string> real = base::real_path(path);
  if (real) stamp(*real);
  return real;
}

std::vector<base::FolderEntry> Reads::list(const std::string& folder) {
  read_.shapes.push_back(&snapshot_.look(folder.ends_with('/') ? folder : folder + "/"));
  return snapshot_.entries(*read_.shapes.back());
}

std::optional<std::string> Reads::variable(std::string_view name) {
  const auto [place, added] = variables_.try_emplace(std::string(name));
  if (added) place->second = current_value(place->first);
  return place->second;
}

CommandOutput Reads::output_of(const std::vector<std::string>& command) {
  const std::string value = variable(std::string(command_variable) + base::shell_line(command)).value_or("");
  return {std::stoi(value), value.substr(value.find('\n') + 1)};
}

}  // namespace engine
