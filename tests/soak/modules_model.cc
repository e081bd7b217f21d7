// A library of C++20 modules whose imports are added, removed, renamed and reversed, as a function of a few
// choices. It is not linked, since a build from nothing would have to make the runtime.

#include "soak/model.h"

namespace tenon::test {
namespace {

Situation situation_for(const Choices& choices) {
  Situation situation{.profile = "debug", .toolchain = "zig"};
  std::map<std::string, Node>& files = situation.files;
  files["tenon.toml"] = {
      "[package]\nname = 'app'\n[native]\nsources = ['*.cc']\ncxxStd = 'c++20'\n"
      "[[native.files]]\nmatch = ['user.cc']\nflags = [" +
      choices.at("importer's flags") + "]\n"};
  const std::string& name = choices.at("name");
  const std::string& order = choices.at("imports");
  const bool has_modules = order != "no modules";
  const auto unit = [&](const std::string& module, const std::string& imported, const std::string& function,
                        const std::string& other) {
    const std::string start =
        "export module " + module + ";\n" + (imported.empty() ? "" : "import " + imported + ";\n");
    return (has_modules ? start + "export " : "") + choices.at("specifier") + " int " + function +
           "() {\n  return " + choices.at("body") + (imported.empty() ? "" : " + " + other + "()") +
           ";\n}\n" + (has_modules ? "export " : "") + "inline int " + function +
           "_line() { return __LINE__; }\n";
  };
  files[choices.at("file")] = {unit(name, order == "forward" ? "b" : "", "first", "second")};
  files["b.cc"] = {unit("b", order == "backward" ? name : "", "second", "first")};
  const bool uses = has_modules && choices.at("user") == "imports";
  files["user.cc"] = {(uses ? "import " + name + ";\nint user = first() + first_line();\n" : "int user;\n") +
                      (choices.at(breakage) == "#error" ? "#error\n" : "")};
  return situation;
}

}  // namespace

const Model& modules_model() {
  static const Model model{{{"imports", {"forward", "backward", "none", "no modules"}},
                            {"name", {"a", "a.renamed"}},
                            {"file", {"a.cc", "z.cc"}},
                            {"specifier", {"", "inline"}},
                            {"body", {"1", "2", "33", "4\n"}},
                            {"user", {"imports", "stands alone"}},
                            {"importer's flags", {"'-DOWN'", "'-std=c++23'"}},
                            {breakage, {"none", "#error"}}},
                           situation_for};
  return model;
}

}  // namespace tenon::test
