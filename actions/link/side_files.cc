#include "actions/link/side_files.h"

#include <ranges>

#include "actions/paths.h"

namespace actions {
namespace {

// A word of the linker's, spelt so that it names the file which it asks for.
std::string with_file_name(const std::string& word, const std::string& binary) {
  if (word == "-M" || word == "--print-map" || word == "-Map=-" || word == "--Map=-")
    return "-Map=" + binary + ".map";
  if (word == "--pdb=" || word == "-pdb=") return word + binary.substr(0, binary.rfind('.')) + ".pdb";
  if (word == "--time-trace") return word + "=" + binary + ".time-trace";
  constexpr std::pair<std::string_view, std::string_view> of_lld_link[] = {
      {"map:", "-Map="}, {"lldmap:", "-Map="}, {"pdb:", "--pdb="}, {"implib:", "--out-implib="}};
  for (const std::string_view start : {"-Xlink=-", "-Xlink=/"}) {
    for (const auto& [option, usual] : of_lld_link) {
      if (word.starts_with(start) && base::lower_case(word.substr(start.size())).starts_with(option))
        return std::string(usual) + word.substr(start.size() + option.size());
    }
  }
  return word;
}

void name_every_file(Words& flags, const std::string& binary) {
  bool is_handed_on = false;
  for (std::string& flag : flags) {
    if (is_handed_on) {
      flag = with_file_name(flag, binary);
    } else if (flag.starts_with("-Wl,")) {
      const Words given = base::split(flag, ",");
      Words named;
      for (const std::string& word : given) named.push_back(with_file_name(word, binary));
      if (named != given) flag = base::join_words(named, ",");
    }
    is_handed_on = flag == "-Xlinker";
  }
}

// The option whose value the path is, without its dashes.
std::string option_of(const FlagPath& path, const Words& flags) {
  Words before = base::split(flags[path.word].substr(0, path.start), ",=");
  for (size_t word = path.word; before.empty() || !before.back().starts_with('-') || before.back() == "-Wl" ||
                                before.back() == "-Xlinker" || before.back() == "--for-linker";) {
    if (!before.empty()) {
      before.pop_back();
    } else if (word > 0) {
      before = base::split(flags[--word], ",=");
    } else {
      return {};
    }
  }
  return before.back().substr(before.back().find_first_not_of('-'));
}

bool is_map_option(std::string_view option) { return option == "Map" || option == "map"; }

struct Request {
  FlagPath path;
  std::string option;
  std::string name;  // empty if the file is not wanted

  bool is_map() const { return is_map_option(option); }
};

std::vector<Request> requests_in(Words& flags, const std::string& binary) {
  name_every_file(flags, binary);
  std::vector<Request> requests;
  for (const FlagPath& path : paths_in_flags(flags, FlagsOf::Link)) {
    if (path.use != PathUse::Output) continue;
    const std::string_view value = path.in(flags);
    Request request{path, option_of(path, flags), std::string(value.substr(value.rfind('/') + 1))};
    if (value.starts_with("/dev/") && !request.is_map()) continue;
    // GNU ld takes a folder for a map's name, and % for the binary's.
    if (value == "/dev/null") {
      request.name.clear();
    } else if (value.starts_with("/dev/") || request.name.find_first_not_of(".%") == std::string::npos) {
      request.name = binary + "." + base::lower_case(request.option);
    } else if (request.is_map()) {
      request.name = base::replace_all(request.name, "%", binary);
    }
    requests.push_back(std::move(request));
  }
  return requests;
}

}  // namespace

bool is_map_path(const FlagPath& path, const Words& flags) { return is_map_option(option_of(path, flags)); }

std::string requested_map(const LinkLine& line, const Platform& platform) {
  return platform.format == Format::Pe && !platform.has_own_compiler ? line.sections_map() : line.map();
}

Words side_file_names(Words flags, const std::string& binary) {
  Words names;
  for (const Request& request : requests_in(flags, binary)) names.push_back(request.name);
  return names;
}

SideFiles redirect_side_files(LinkLine& line, const Platform& platform,
                              const std::function<std::string(const std::string&)>& rename) {
  SideFiles files;
  const std::vector<Request> requests = requests_in(line.flags, line.output);
  // From the end, since one word may hold several paths.
  for (const Request& request : requests | std::views::reverse) {
    const std::string name = request.name.empty() ? "" : rename(request.name);
    std::string output = request.option == "out-implib" ? line.import_library : "";
    if (request.is_map()) output = requested_map(line, platform);
    if (output.empty()) {
      // With an ending of its own, the audit cannot take it for a map.
      output = files.written[name] = name + ".side";
    } else if (!name.empty()) {
      files.copies[name] = output;
    }
    line.flags[request.path.word].replace(request.path.start, request.path.size, output_path(output));
    // Otherwise the binary and its PDB would name the step's folder.
    if (request.option == "pdb") {
      base::append(line.flags,
                   Words{"-Xlinker", "-Xlink=-pdbaltpath:" + name, "-Xlinker", "-Xlink=-pdbsourcepath:."});
    }
  }
  return files;
}

}  // namespace actions
