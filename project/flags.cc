#include "project/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/paths.h"

namespace project {
namespace {

using actions::FlagPath;
using actions::FlagsOf;
using actions::PathUse;
using base::FileType;

// A bare "@gen/a.o" is a file of a link, where "@gen/a.rsp" and "@@gen/a" are response files.
FlagPath as_tree_path(FlagPath path, const actions::Words& words, FlagsOf tool) {
  --path.start;
  ++path.size;
  if (tool != FlagsOf::Compile && !path.in(words).ends_with(".rsp")) path.use = PathUse::Input;
  return path;
}

// Without a path, these read the counts from the working folder.
void name_counts_folder(Texts& flags) {
  const auto names_one = [](const Text& flag) { return flag.value.starts_with("-fprofile-dir="); };
  if (std::ranges::any_of(flags, names_one)) return;
  for (Text& flag : flags) {
    if (flag.value == "-fprofile-use" || flag.value == "-fprofile-instr-use") flag.value += "=.";
  }
}

class Resolver {
 public:
  Resolver(const PackageFiles& files, FlagsOf tool, engine::Engine& engine)
      : files_(files), own_(files.own()), tool_(tool), engine_(engine) {}

  ResolvedFlags resolve(Texts flags) const {
    constexpr int most_response_files = 100;
    for (int count = 0; const std::optional<Text> file = read_in_response_file(flags); ++count) {
      if (count == most_response_files) {
        throw base::Error("PKG0002", fmt::format("response files name '{}' without end", file->value),
                          "let no response file name itself", file->span);
      }
    }
    if (tool_ == FlagsOf::Compile) name_counts_folder(flags);
    ResolvedFlags resolved{values_of(flags)};
    const std::vector<FlagPath> paths = paths_in(resolved.words);
    // From the end, since a word may hold several.
    for (const FlagPath& path : paths | std::views::reverse) {
      const Text text{std::string(path.in(resolved.words)), flags[path.word].span};
      if (path.use == PathUse::Output) continue;
      const std::optional<RootedPath> place = place_of(text, path.use);
      if (place || text.value.starts_with('/')) resolved.paths.push_back({path, text, place});
      if (!place) continue;
      std::string& word = resolved.words[path.word];
      const bool lacks_mark =
          path.use == PathUse::ResponseFile && (path.start == 0 || word[path.start - 1] != '@');
      word.replace(path.start, path.size, (lacks_mark ? "@" : "") + spelt(*place, text.value));
    }
    std::ranges::reverse(resolved.paths);
    return resolved;
  }

 private:
  bool has(std::string_view path) const {
    const std::optional<base::RelativePath> inner = base::RelativePath::parse(path);
    return inner && !inner->str().empty() && own_.tree->find(inner->str()).type != FileType::Absent;
  }

  bool names_tree(std::string_view path) const {
    return !tree_named_by(path).empty() && files_.roots().contains(tree_named_by(path));
  }

  // A script gets such paths from `ctx.gen_dir` and `ctx.vendor_dir`, and they are right as they are.
  bool is_in_out(std::string_view path) const {
    const std::string_view build_folder = base::parent(base::parent(files_.gen().path));
    const auto holds_it = [&](std::string_view folder) { return base::below(folder, path).has_value(); };
    return holds_it(build_folder) || std::ranges::any_of(actions::fixed_folders, holds_it);
  }

  std::vector<FlagPath> paths_in(const actions::Words& words) const {
    std::vector<FlagPath> paths = actions::paths_in_flags(words, tool_);
    for (FlagPath& path : paths) {
      if (path.use != PathUse::ResponseFile || has(path.in(words))) continue;
      if (const FlagPath whole = as_tree_path(path, words, tool_); names_tree(whole.in(words))) path = whole;
    }
    return paths;
  }

  // None for a word that must stay as it is.
  std::optional<RootedPath> place_of(const Text& text, PathUse use) const {
    const std::string& path = text.value;
    if (path.starts_with('/') || is_in_out(path)) return std::nullopt;
    if (names_tree(path)) return files_.parse(text);
    if (!has(path)) {
      const bool is_searched = use == PathUse::Header || use == PathUse::SearchedInput;
      if (is_searched || use == PathUse::UnknownArgument) return std::nullopt;
      return files_.parse(text);
    }
    RootedPath place = files_.parse({path.starts_with('@') ? "./" + path : path, text.span});
    const bool is_plain_word = path.find_first_of("./") == std::string::npos;
    if (use == PathUse::UnknownArgument &&
        (is_plain_word || own_.tree->find(place.inner).type != FileType::File))
      return std::nullopt;
    return place;
  }

  // The rest stays as it is written, since to some options a slash at the end matters.
  static std::string spelt(const RootedPath& place, const std::string& written) {
    const Root& root = *place.root;
    return root.name.empty() ? base::join(root.path, written)
                             : root.path + written.substr(root.name.size() + 1);
  }

  // Puts the words of the first one in its place, so that their paths are resolved too, and returns its name.
  std::optional<Text> read_in_response_file(Texts& flags) const {
    const actions::Words words = values_of(flags);
    for (FlagPath path : paths_in(words)) {
      if (path.use != PathUse::ResponseFile) continue;
      Text name{std::string(path.in(words)), flags[path.word].span};
      const std::optional<RootedPath> place = place_of(name, path.use);
      if (!place || !place->root->tree) continue;
      const RootedPath file = files_.file({place->spelling(), name.span});
      if (path.start == 0 || words[path.word][path.start - 1] != '@') {
        ++path.start;
        --path.size;
      }
      Texts content;
      for (std::string& word :
           actions::with_response_file(path.word == 0 ? "" : words[path.word - 1], words[path.word], path,
                                       base::shell_words(read_text(engine_, file))))
        content.push_back({std::move(word), name.span});
      if (content.empty()) continue;
      refuse_trees(content, name);
      flags.insert(flags.erase(flags.begin() + std::ptrdiff_t(path.word)), content.begin(), content.end());
      return name;
    }
    return std::nullopt;
  }

  // Which trees a build needs is settled before any response file is read.
  void refuse_trees(const Texts& content, const Text& file) const {
    for (const Text& path : tree_paths_in(content, tool_)) {
      if (!names_tree(path.value) || tree_named_by(path.value) == "gen") continue;
      throw base::Error("PKG0002", fmt::format("the response file '{}' names '{}'", file.value, path.value),
                        "move the flags that name a tree to the manifest", file.span);
    }
  }

  const PackageFiles& files_;
  const Root& own_;
  FlagsOf tool_;
  engine::Engine& engine_;
};

}  // namespace

ResolvedFlags resolve_flags(const PackageFiles& files, const Texts& flags, FlagsOf tool,
                            engine::Engine& engine) {
  return flags.empty() ? ResolvedFlags() : Resolver(files, tool, engine).resolve(flags);
}

std::vector<std::pair<const Texts*, FlagsOf>> flag_lists(const Native& native) {
  std::vector<std::pair<const Texts*, FlagsOf>> lists{
      {&native.flags, FlagsOf::Compile},     {&native.c_flags, FlagsOf::Compile},
      {&native.cxx_flags, FlagsOf::Compile}, {&native.link_flags, FlagsOf::Link},
      {&native.d_flags, FlagsOf::D},         {&native.pascal_flags, FlagsOf::Pascal},
      {&native.nasm_flags, FlagsOf::Compile}};
  for (const FileRule& rule : native.files) lists.emplace_back(&rule.flags, FlagsOf::Compile);
  return lists;
}

Texts tree_paths_in(const Texts& flags, FlagsOf tool) {
  if (std::ranges::none_of(flags, [](const Text& flag) { return base::contains(flag.value, "@"); }))
    return {};
  const actions::Words words = values_of(flags);
  Texts paths;
  for (FlagPath path : actions::paths_in_flags(words, tool)) {
    if (path.use == PathUse::ResponseFile && !path.in(words).starts_with('@'))
      path = as_tree_path(path, words, tool);
    if (path.in(words).starts_with('@'))
      paths.push_back({std::string(path.in(words)), flags[path.word].span});
  }
  return paths;
}

}  // namespace project
