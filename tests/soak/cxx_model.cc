// A C++ library whose includes change, as a function of a few choices. The bundled compiler builds it, so
// each unit's headers are precompiled. It is not linked, since a build from nothing would have to make the
// runtime.

#include "soak/model.h"

namespace tenon::test {
namespace {

Situation situation_for(const Choices& choices) {
  Situation situation{.profile = "debug", .toolchain = "zig"};
  std::map<std::string, Node>& files = situation.files;
  files["tenon.toml"] = {
      "[package]\nname = 'app'\n[native.vendor]\nbig = { path = 'vendor' }\n[native]\n"
      "sources = ['*.cc']\ninclude = ['first', 'second', '@big']\ndefines = [" +
      choices.at("define") + "]\n"};
  files["vendor/big.h"] = {"#pragma once\n#include <string>\n/*" + std::string(250'000, '.') +
                           "*/\ninline int big() { return " + choices.at("dependency") + "; }\n"};
  files["second/own.h"] = {"#pragma once\n" + choices.at("header's start") + "\n#include <" +
                           choices.at("header's include") + ">\nstruct Own { std::size_t size; };\n"};
  files["second/maybe.h"] = {choices.at("header that is never read") + "\n"};
  if (choices.at("shadowing header") == "yes") {
    files["first/stdint.h"] = {"#include_next <stdint.h>\n"};
  }
  files["one.cc"] = {"#include <" + choices.at("unit's first include") +
                     ">\n#if __has_builtin(__none)\n#include <maybe.h>\n#endif\n#include <own.h>\n"
                     "#include <big.h>\nOwn one{std::size_t(big() + *std::make_unique<int>(" +
                     choices.at("source") + "))};\n" + (choices.at(breakage) == "#error" ? "#error\n" : "")};
  return situation;
}

}  // namespace

const Model& cxx_model() {
  static const Model model{{{"define", {"", "'OWN=1'", "'stoi=renamed'"}},
                            {"dependency", {"1", "2"}},
                            {"header's start", {"", "#ifdef EOF\n#endif", "#define stol renamed_too"}},
                            {"header's include", {"cstddef", "string", "vector"}},
                            {"header that is never read", {"", "#define stoul renamed_as_well"}},
                            {"shadowing header", {"no", "yes"}},
                            {"unit's first include", {"cstddef", "big.h", "string"}},
                            {"source", {"1", "22"}},
                            {breakage, {"none", "#error"}}},
                           situation_for};
  return model;
}

}  // namespace tenon::test
