#include "soak/model.h"

#include <string_view>

#include "support/archive.h"

namespace tenon::test {
namespace {

std::string define(const std::string& name, const std::string& value) {
  return "#define " + name + " " + value + "\n";
}

std::string if_present(const std::string& header) {
  return "#if __has_include(\"" + header + "\")\n#include \"" + header + "\"\n#endif\n";
}

const std::string& archive_with(const std::string& header) {
  static std::map<std::string, std::string> made;
  std::string& bytes = made[header];
  if (bytes.empty()) {
    const TempFolder temp;
    write_archive(temp.path() / "tree.tar.gz", {{"top/tree.h", header}});
    bytes = read_file(temp.path() / "tree.tar.gz");
  }
  return bytes;
}

// Each part adds its files, and its words to the root's manifest.
class Author {
 public:
  explicit Author(const Choices& choices) : choices_{choices} {
    sources();
    headers();
    links();
    core();
    extra();
    generated();
    script();
    tree();
    workspace();
    manifest();
    situation_.profile = option("profile");
  }

  [[nodiscard]] const Situation& situation() const { return situation_; }

 private:
  [[nodiscard]] const std::string& option(const std::string& knob) const { return choices_.at(knob); }
  [[nodiscard]] bool is(const std::string& knob, std::string_view wanted) const {
    return option(knob) == wanted;
  }
  void file(const std::string& path, const std::string& content) { situation_.files[path] = {content}; }
  void link(const std::string& path, const std::string& target) { situation_.files[path] = {target, true}; }

  // Every macro that any part may define shows in the program, defined or not.
  void sources() {
    std::string main = "#include \"value.h\"\n#include \"linked.h\"\n#include \"core.h\"\n";
    for (const char* header : {"optional.h", "extra.h", "gen.h", "script.h", "tree.h"}) {
      main += if_present(header);
    }
    main += "#define TEXT(...) #__VA_ARGS__\n#define SHOW(...) TEXT(__VA_ARGS__)\n";
    main += "const char _start[] = SHOW(" + option("main") +
            " VALUE LINKED CHOSEN CORE PUBLIC OPTIONAL EXTRA GEN SCRIPT TREE PATCHED FLAG);\n";
    main += "extern char from_script[];\nchar *linked = from_script;\n";
    main += "__asm__(\".pushsection .data\\n.incbin \\\"data/blob.bin\\\"\\n.popsection\");\n";
    if (is(breakage, "undefined symbol")) {
      main += "extern int nowhere;\nint *wanted = &nowhere;\n";
    }
    file("src/main.c", main + "// " + option("comment") + "\n");
    file("data/blob.bin", option("embedded"));

    const std::string& place = option("second unit");
    if (place.ends_with(".c")) {
      file(place, "#include \"value.h\"\nint more = VALUE;\nconst char *name = __FILE__;\n");
    }
    if (is("nested package", "yes")) {
      file("src/sub/tenon.toml", "[package]\nname = 'nested'\n");
    }
  }

  void headers() {
    std::string value = define("VALUE", option("header"));
    value += is("warning", "yes") ? "#warning look\n" : "";
    value += is(breakage, "#error") ? "#error broken\n" : "";
    if (!is(breakage, "missing header")) {
      file("second/value.h", value);
    }
    for (const auto& [knob, name] : {std::pair{"shadow", "VALUE"}, std::pair{"optional", "OPTIONAL"}}) {
      if (!is(knob, "none")) {
        file(option(knob), define(name, std::to_string(option(knob).size())));
      }
    }
  }

  void links() {
    for (const std::string variant : {"a", "b"}) {
      const std::string value = variant + option("behind the links");
      file("variants/" + variant + "/linked.h", "#include <chosen.h>\n" + define("LINKED", value));
      file("variants/" + variant + "/chosen.h", define("CHOSEN", value));
    }
    if (is(breakage, "dangling link")) {
      link("second/linked.h", "../variants/c/linked.h");
    } else if (is("file link", "a file")) {
      file("second/linked.h", "#include <chosen.h>\n" + define("LINKED", "plain"));
    } else {
      link("second/linked.h", option("file link"));
    }
    if (is("folder link", "a folder")) {
      file("chosen/chosen.h", define("CHOSEN", "plain"));
      file("chosen/linked.h", define("LINKED", "chosen"));
    } else {
      link("chosen", option("folder link"));
    }
  }

  void core() {
    file("../core/tenon.toml",
         "[package]\nname = 'core'\n[native]\nsources = ['*.c']\ninclude = ['include']\n"
         "publicDefines = ['PUBLIC=" +
             option("public define") + "']\n");
    file("../core/include/core.h", define("CORE", option("core header")));
    file("../core/" + option("core source"), "#include \"core.h\"\nint core = CORE;\n");
  }

  // Two folders hold a package of one name.
  void extra() {
    for (const std::string variant : {"a", "b"}) {
      const std::string folder = "../extra-" + variant;
      const bool compiled = is("extra has a unit", "yes");
      file(folder + "/tenon.toml", "[package]\nname = 'extra'\n[native]\ninclude = ['.']\n" +
                                       std::string{compiled ? "sources = ['extra.c']\n" : ""});
      file(folder + "/extra.h", define("EXTRA", "'" + variant + "'"));
      file(folder + "/extra.c", "#include \"extra.h\"\nint extra = EXTRA;\n");
    }
    link("../extra", option("package link"));
    if (!is("dependency", "none")) {
      dependencies_ += "extra = { path = '" + option("dependency") + "' }\n";
    }
  }

  void generated() {
    if (is("generated", "none")) {
      return;
    }
    include_ += ", '@gen'";
    tables_ += "[generate.'gen.h']\n";
    if (is("generated", "defines")) {
      tables_ += "defines = { GEN = " + option("variable") + " }\n";
    } else {
      tables_ += "from = 'gen.h.in'\nvars = { N = " + option("variable") + " }\n";
      file("gen.h.in", define("GEN", "@N@" + option("generated")));
    }
  }

  void script() {
    situation_.level = option("$LEVEL");
    file("data/" + option("script's data"), option("embedded"));
    if (is("script", "none")) {
      return;
    }
    const std::map<std::string, std::string> readings{{"reads", "ctx.read('data/blob.bin')"},
                                                      {"globs", "' '.join(ctx.glob('data/*.txt'))"},
                                                      {"asks", "ctx.env('LEVEL', 'unset')"}};
    file("build.star", "def build(ctx):\n    ctx.write('script.h', '#define SCRIPT %s\\n' % " +
                           readings.at(option("script")) + ")\n");
    include_ += is("generated", "none") ? ", '@gen'" : "";
  }

  void tree() {
    const std::string header = define("TREE", option("tree's header")) + "\n\n\n" + define("PATCHED", "0");
    const std::string& source = option("tree");
    if (source == "none") {
      return;
    }
    if (source == "vendor") {
      file("vendor/tree.h", header);
    } else {
      file(source, archive_with(header));
    }
    include_ += ", '@tree'";
    tables_ += "[native.vendor.tree]\npath = '" + source + "'\n";
    if (!is("patch", "none")) {
      tables_ += "patches = ['tree.patch']\n";
      file("tree.patch", "--- a/tree.h\n+++ b/tree.h\n@@ -4,2 +4,2 @@\n \n-" + define("PATCHED", "0") + "+" +
                             define("PATCHED", option("patch")));
    }
  }

  // The program `tool` shows which libraries it got, and how they were built.
  void workspace() {
    if (is("members", "none")) {
      return;
    }
    tables_ += "[workspace]\nmembers = " + option("members") + "\n";
    const std::string link_flags = "linkFlags = ['-nostdlib', '-fno-use-linker-plugin']\n";
    file("members/libs/tenon.toml",
         "[package]\nname = 'libs'\n[features]\ndefault = " + option("default features") + "\nfast = []\n" +
             "[defaults]\n" + link_flags + "[lib.low]\nsources = ['low.c']\npublicDefines = ['LOW=1']\n" +
             option("low library") + "\n[lib.low.feature.fast]\npublicDefines = ['FAST=1']\n" +
             "[lib.high]\nsources = ['high.c']\npublicDefines = ['HIGH=1']\nuses = " +
             option("high library's uses") + "\n" + option("high library") + "\n");
    const std::string shown = "#define TEXT(...) #__VA_ARGS__\n#define SHOW(...) TEXT(__VA_ARGS__)\n";
    file("members/libs/low.c", shown + "const char low[] = SHOW(FAST " + option("low source") + ");\n");
    file("members/libs/high.c", shown + "const char high[] = SHOW(LOW FAST);\n");
    file("members/tool/tenon.toml", "[package]\nname = 'tool'\n[dependencies]\nlibs = { path = '../libs'" +
                                        option("asked features") + " }\n[bin.tool]\nsources = ['tool.c']\n" +
                                        link_flags + option("tool's uses") + "\n");
    file("members/tool/tool.c", shown + "const char _start[] = SHOW(LOW HIGH FAST);\n");
  }

  void manifest() {
    file("link/one.ld", "from_script = " + option("linker script") + ";\n");
    file("link/two.ld", "from_script = 2" + option("linker script") + ";\n");
    const std::string flags =
        "linkFlags = ['-nostdlib', '-static', '-fno-use-linker-plugin', '" + option("linked file") + "']\n";
    std::string text = "[package]\nname = 'app'\n" + option("package's files") +
                       "\n[dependencies]\ncore = { path = '../core' }\n" + dependencies_ + tables_;
    text += "[bin." + option("program") +
            "]\nsources = ['src/**/*.c']\ninclude = ['first', 'second', 'chosen'" + include_ + "]\n" + flags +
            option("flag") + "\n";
    file("tenon.toml", text + (is(breakage, "bad manifest") ? "wrong = 1\n" : ""));
  }

  const Choices& choices_;
  Situation situation_;
  std::string dependencies_;
  std::string tables_;
  std::string include_;
};

}  // namespace

// Numbers have one digit, so that an edit can keep a file's size.
const Model& packages_model() {
  static const Model model{
      {{"main", {"1", "2", "3"}},
       {"comment", {"1", "2"}},
       {"header", {"1", "2", "3"}},
       {"warning", {"no", "yes"}},
       {"embedded", {"1", "2"}},
       {"second unit", {"none", "src/more.c", "src/another.c", "src/sub/more.c", "src/.hidden.c"}},
       {"nested package", {"no", "yes"}},
       {"package's files", {"", "exclude = ['first/*.h']", "exclude = ['src/sub']", "include = ['src/sub']"}},
       {"shadow", {"none", "first/value.h", "src/value.h", "first/value.h/is-a-folder"}},
       {"optional", {"none", "second/optional.h", "first/optional.h", "../core/include/optional.h"}},
       {"file link", {"../variants/a/linked.h", "../variants/b/linked.h", "../chosen/linked.h", "a file"}},
       {"folder link", {"variants/a", "variants/b", "a folder"}},
       {"behind the links", {"1", "2"}},
       {"flag", {"", "defines = ['FLAG=1']", "defines = ['FLAG=2']", "flags = ['-fno-ident']"}},
       {"profile", {"debug", "release"}},
       {"program", {"app", "renamed"}},
       {"linked file", {"link/one.ld", "link/two.ld"}},
       {"linker script", {"1", "2"}},
       {"core header", {"1", "2"}},
       {"core source", {"core.c", "renamed.c"}},
       {"public define", {"1", "2"}},
       {"dependency", {"none", "../extra", "../extra-a", "../extra-b"}},
       {"package link", {"extra-a", "extra-b"}},
       {"extra has a unit", {"no", "yes"}},
       {"generated", {"1", "2", "defines", "none"}},
       {"variable", {"1", "2"}},
       {"script", {"none", "reads", "globs", "asks"}},
       {"script's data", {"a.txt", "b.txt"}},
       {"$LEVEL", {"", "high"}},
       {"tree", {"../tree.tar.gz", "vendor", "none"}},
       {"tree's header", {"1", "2"}},
       {"patch", {"none", "1", "2"}},
       {"members", {"['members/*']", "['members/libs']", "['members/tool']", "none"}},
       {"default features", {"[]", "['fast']"}},
       {"asked features", {"", ", features = ['fast']", ", defaultFeatures = false"}},
       {"low library", {"", "shared = true", "shared = true\nsoVersion = '1.2'", "link = 'needed'"}},
       {"low source", {"1", "2"}},
       {"high library", {"", "shared = true"}},
       {"high library's uses", {"['low']", "[]"}},
       {"tool's uses", {"", "uses = ['libs:high']", "uses = ['libs:low']", "uses = []"}},
       {breakage, {"none", "#error", "missing header", "undefined symbol", "dangling link", "bad manifest"}}},
      [](const Choices& choices) { return Author{choices}.situation(); }};
  return model;
}

}  // namespace tenon::test
