// The readers of maps, on what each real linker writes for programs that need no runtime.

#include "actions/link/map.h"

#include <algorithm>
#include <map>
#include <random>
#include <sstream>

#include "actions/link/binary.h"
#include "base/bytes.h"
#include "support/machine.h"
#include "tools.h"

namespace tenon::test {
namespace {

using actions::LinkMap;
using Input = LinkMap::Input;

struct Linker {
  std::string target;
  std::string program;  // the toolchain's, unless it is the machine's
  Words options;
  Words shared;
  std::string strip = "-s";
};

const Linker& linker_called(const std::string& name) {
  static const Words elf{"-Map=0.map", "--no-demangle", "-e", "start"};
  static const std::map<std::string, Linker> linkers{
      {"gnu", {"x86_64-linux-gnu", "/usr/bin/ld.bfd", elf, {"-shared"}}},
      {"gold", {"x86_64-linux-gnu", "/usr/bin/ld.gold", elf, {"-shared"}}},
      {"lld", {"aarch64-linux-gnu", "ld.lld", elf, {"-shared"}}},
      {"windows",
       {"x86_64-windows-gnu",
        "ld.lld",
        {"-m", "i386pep", "-Xlink=-map:0.map", "-Xlink=-lldmap:1.map", "--no-demangle", "-e", "start"},
        {"--shared", "--out-implib", "libhelp.dll.a"}}},
      {"macos",
       {"aarch64-macos",
        "ld64.lld",
        {"-arch", "arm64", "-platform_version", "macos", "13.0", "13.0", "-map", "0.map", "-e", "_start"},
        {"-dylib"},
        "-x"}},
      {"wasm", {"wasm32-wasi", "wasm-ld", {"-Map=0.map", "--no-demangle", "-e", "start"}}}};
  return linkers.at(name);
}

testing::AssertionResult adds_up(const LinkMap& map) {
  std::vector<uint64_t> bytes(map.sections.size());
  LinkMap::Piece last;
  for (const LinkMap::Piece& piece : map.pieces) {
    if (piece.input >= map.inputs.size() ||
        (piece.section <= last.section && piece.address < last.address + last.size)) {
      return testing::AssertionFailure() << "a bad piece at " << piece.address;
    }
    bytes.at(piece.section) += piece.size;
    last = piece;
  }
  for (size_t i = 0; i < bytes.size(); ++i) {
    const LinkMap::Section& section = map.sections[i];
    if (section.padding > section.size || bytes[i] + section.linker + section.padding != section.size) {
      return testing::AssertionFailure() << section.name << " does not add up";
    }
  }
  return testing::AssertionSuccess();
}

class Maps : public testing::TestWithParam<std::string> {
 protected:
  static const Linker& linker() { return linker_called(GetParam()); }
  static Path tool(const std::string& name) { return need_zig() / "bin" / name; }

  // Returns the object, which is named after the source.
  std::string compile(const std::string& source, std::string_view text, const Words& flags = {}) {
    const std::string object = source + ".o";
    project_.write(source, text);
    Words words{tool("zig"), "clang", "--no-default-config", "-target", linker().target, "-c", source,
                "-o",        object};
    words.insert(words.end(), {"-fno-stack-protector", "-fno-exceptions"});
    words.insert(words.end(), flags.begin(), flags.end());
    must(project_.execute(words));
    return object;
  }

  std::string pack(const std::string& archive, const Words& objects) {
    Words words{tool("zig"), "ar", "qcsD", archive};
    words.insert(words.end(), objects.begin(), objects.end());
    must(project_.execute(words));
    return archive;
  }

  void run_linker(const std::string& output, const Words& inputs, const Words& flags) {
    Words words{tool(linker().program), "-o", output};
    for (const Words* more : {&linker().options, &flags, &inputs}) {
      words.insert(words.end(), more->begin(), more->end());
    }
    must(project_.execute(words));
  }

  void link(const Words& inputs, const Words& flags = {}) {
    run_linker("app.exe", inputs, flags);
    binary_ = project_.read("app.exe");
    maps_ = {project_.read("0.map")};
    if (project_.has("1.map")) {
      maps_.push_back(project_.read("1.map"));
    }
    offered_ = inputs;
    for (const std::string& input : inputs) {
      files_[input] = project_.read(input);
    }
    map_ = read();
    ASSERT_TRUE(adds_up(map_));
  }

  // Two archives with a member of one name, and names that look like a map's own marks.
  void link_odd_names(const Words& flags = {}) {
    const Words debug{"-g"};
    link(
        {compile("m (1):(a)\nin two lines.c", R"(int one(int), two(int), three(int);
                                    int start(void) { return one(1) + two(2) + three(3); })"),
         pack("lib (x).a",
              {compile("one/util.c", "static char own[1000] = {1}; int one(int i) { return own[i]++; }",
                       debug),
               compile("spare.c", "int spare(void) { return 0; }")}),
         pack("libtwo.a", {compile("two/util.c",
                                   "static char own[2000] = {1}; int two(int i) { return own[i]++; }", debug),
                           compile("a long):(name in one line.c",
                                   "char third[3000] = {1}; int three(int i) { return third[i]; }")})},
        flags);
  }

  [[nodiscard]] std::vector<std::string_view> maps() const { return {maps_.begin(), maps_.end()}; }

  [[nodiscard]] LinkMap read() const {
    return actions::read_link_map(
        maps(), binary_, offered_,
        [&](const std::string& path) -> std::string_view { return files_.at(path); });
  }

  // In the sections whose names hold `part`, in either case.
  [[nodiscard]] uint64_t bytes_of(const Input& input, std::string_view part) const {
    uint64_t bytes = 0;
    for (const LinkMap::Piece& piece : map_.pieces) {
      const auto same = [](char a, char b) { return std::tolower(a) == b; };
      if (map_.inputs[piece.input] == input &&
          !std::ranges::search(map_.sections[piece.section].name, part, same).empty()) {
        bytes += piece.size;
      }
    }
    return bytes;
  }

  // "FILE|MEMBER" for each symbol of that name.
  [[nodiscard]] Words definers(std::string_view name) const {
    Words found;
    for (const actions::FoundSymbol& symbol : actions::linked_symbols(maps(), binary_, binary_, map_)) {
      if (!actions::is_called(symbol.name, name)) continue;
      found.push_back(symbol.input ? map_.inputs[*symbol.input].file + "|" + map_.inputs[*symbol.input].member
                                   : "the linker");
    }
    std::ranges::sort(found);
    return found;
  }

  Project project_;
  std::string binary_;
  Words maps_;
  Words offered_;
  std::map<std::string, std::string> files_;
  LinkMap map_;
};

INSTANTIATE_TEST_SUITE_P(Linkers, Maps, testing::Values("gnu", "gold", "lld", "windows", "macos", "wasm"),
                         parameter_name);

TEST_P(Maps, EachInputGetsItsOwnBytesWhateverItIsCalled) {
  link_odd_names();
  const Input odd{"libtwo.a", "a long):(name in one line.c.o"};
  const std::vector<Input> taken{
      {"m (1):(a)\nin two lines.c.o", ""}, {"lib (x).a", "util.c.o"}, {"libtwo.a", "util.c.o"}, odd};
  EXPECT_TRUE(std::ranges::is_permutation(map_.inputs, taken)) << maps_[0];
  const std::string data = GetParam() == "windows" ? ".data" : "data";
  EXPECT_EQ(bytes_of(taken[1], data), 1000U);
  EXPECT_EQ(bytes_of(taken[2], data), 2000U);
  EXPECT_EQ(bytes_of(odd, data), 3000U);
  EXPECT_EQ(definers("start"), Words{"m (1):(a)\nin two lines.c.o|"});
  EXPECT_EQ(definers("third"), Words{odd.file + "|" + odd.member});
  EXPECT_EQ(definers("own"), (Words{"lib (x).a|util.c.o", "libtwo.a|util.c.o"}));
  EXPECT_EQ(definers("spare"), Words{});

  std::istringstream lines{objdump(project_, {"-h"}, "app.exe")};
  size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream columns{line};
    size_t index = 0;
    std::string name;
    uint64_t size = 0;
    if (columns >> index >> name >> std::hex >> size && name != "00000000") {
      ASSERT_LT(count, map_.sections.size());
      EXPECT_EQ(map_.sections[count].name, name);
      EXPECT_EQ(map_.sections[count++].size, size) << name;
    }
  }
  EXPECT_EQ(count, map_.sections.size());
}

TEST_P(Maps, StrippingTakesOnlyWhatIsNotLoaded) {
  link_odd_names({linker().strip});
  EXPECT_EQ(bytes_of({"libtwo.a", "util.c.o"}, GetParam() == "windows" ? ".data" : "data"), 2000U);
  EXPECT_EQ(bytes_of({"libtwo.a", "util.c.o"}, "debug"), 0U);
  EXPECT_EQ(definers("two"), Words{"libtwo.a|util.c.o"});
}

TEST_P(Maps, ATemplateCountsOnceAndIsFoundByAnySpelling) {
  const std::string shared = R"(namespace space {
    template <class T> struct Table { static inline T cells[1000] = {1}; };
    template <class T> T twice(T i) { return Table<T>::cells[i]++; }
  })";
  link({compile("a.cc", shared + R"(int b(int); extern "C" int start() { return space::twice(1) + b(2); })"),
        compile("b.cc", shared + "int b(int i) { return space::twice(i) + space::twice('a'); }")});
  const std::string data = GetParam() == "windows" ? ".data" : "data";
  EXPECT_EQ(bytes_of({"a.cc.o", ""}, data), 4000U);
  EXPECT_EQ(bytes_of({"b.cc.o", ""}, data), 1000U);
  for (const char* name : {"_ZN5space5twiceIiEET_S1_", "int space::twice<int>(int)", "space::twice<int>"}) {
    EXPECT_EQ(definers(name), Words{"a.cc.o|"}) << name;
  }
  EXPECT_EQ(definers("space::twice"), (Words{"a.cc.o|", "b.cc.o|"}));
  EXPECT_EQ(definers("b"), Words{"b.cc.o|"});
  EXPECT_EQ(definers("space::Table"), Words{});
  EXPECT_EQ(definers("int"), Words{});
}

TEST_P(Maps, AnotherBinarysMapIsRefused) {
  link({compile("a.c", "int start(void) { return 0; }")});
  const Words old = maps_;
  link({compile("a.c", "int x; int start(void) { return x * x + x / 3; }")});
  maps_ = old;
  EXPECT_THROW((void)read(), base::Malformed);
  maps_.assign(2, "no map\n");
  EXPECT_THROW((void)read(), base::Malformed);
  maps_.clear();
  EXPECT_THROW((void)read(), base::Malformed);
}

TEST_P(Maps, DamagedBytesAreRefusedOrStillAddUp) {
  link_odd_names();
  std::mt19937 random{7};  // NOLINT(cert-msc32-c, cert-msc51-cpp): a failure must repeat
  int understood = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string* texts[] = {&binary_, &maps_.front(), &maps_.back(), &files_["libtwo.a"]};
    std::string& text = *texts[random() % std::size(texts)];
    const std::string whole = text;
    for (uint32_t edits = 1 + random() % 4; edits > 0 && !text.empty(); --edits) {
      // The headers of a binary are at its ends.
      const size_t near = random() % std::min<size_t>(text.size(), 1500);
      const size_t places[] = {near, text.size() - 1 - near, random() % text.size()};
      const size_t at = places[random() % 3];
      constexpr std::string_view marks = "09f \n():\xff";
      if (const uint32_t kind = random() % 8; kind == 0) {
        text.erase(at, random() % 200);
      } else {
        text[at] = kind == 1 ? static_cast<char>(random()) : marks[random() % marks.size()];
      }
    }
    actions::read_binary(binary_);
    actions::read_binaries(files_["libtwo.a"]);
    try {
      map_ = read();
      ASSERT_TRUE(adds_up(map_)) << "in round " << round;
      (void)definers("own");
      ++understood;
    } catch (const base::Malformed&) {
      ASSERT_NE(text, whole);
    }
    text = whole;
  }
  EXPECT_GT(understood, 300);
  EXPECT_LT(understood, 1500);
}

TEST_P(Maps, AProgramSaysWhatItImports) {
  const std::string main = compile("a.c", "int help(void); int start(void) { return help(); }");
  std::string library = "env";
  if (GetParam() == "wasm") {
    link({main}, {"--import-undefined"});
  } else {
    library = "libhelp.so";
    project_.write("versions", "HELP_1 { global: help; local: *; };");
    Words flags = linker().shared;
    if (linker().target.ends_with("linux-gnu")) {
      flags.emplace_back("--version-script=versions");
    }
    run_linker(library, {compile("help.c", "int help(void) { return 1; } int start(void) { return 1; }")},
               flags);
    link({main, GetParam() == "windows" ? "libhelp.dll.a" : library});
  }
  const actions::Binary binary = actions::read_binary(binary_).value_or(actions::Binary());
  EXPECT_EQ(binary.needed, std::vector<std::string_view>{library});
  ASSERT_EQ(binary.imports.size(), 1U);
  EXPECT_EQ(binary.imports[0].name, "help");
  EXPECT_EQ(binary.imports[0].library, library);
  EXPECT_EQ(map_.inputs, (std::vector<Input>{{main, ""}}));
  EXPECT_EQ(definers("help"), Words{});
  EXPECT_FALSE(actions::is_bitcode(project_.read(main)));
  EXPECT_TRUE(actions::is_bitcode(project_.read(compile("b.c", "int b;", {"-flto"}))));
}

class ElfMaps : public Maps {};

INSTANTIATE_TEST_SUITE_P(Linkers, ElfMaps, testing::Values("gnu", "gold", "lld"), parameter_name);

TEST_P(ElfMaps, MergedStringsAreTheLinkers) {
  const std::string text = '"' + std::string(499, 'x') + '"';
  link({compile("a.c", "const char* start(void) { return " + text + "; }"),
        compile("b.c", "const char* again(void) { return " + text + "; }"),
        compile("c.c", "const char plain[64] = {1};")});
  EXPECT_EQ(bytes_of({"a.c.o", ""}, ".rodata") + bytes_of({"b.c.o", ""}, ".rodata"), 0U);
  EXPECT_EQ(bytes_of({"c.c.o", ""}, ".rodata"), 64U);
  const auto section = std::ranges::find(map_.sections, ".rodata", &LinkMap::Section::name);
  ASSERT_NE(section, map_.sections.end());
  EXPECT_EQ(section->linker, 500U);
}

TEST_P(ElfMaps, ZerosThreadLocalsAndLongSectionNamesAreCounted) {
  link({compile("a.c", R"(extern char _end[]; char* start(void) { return _end; })"),
        compile("b.c", R"(static _Thread_local char zeros[300] __attribute__((used));
                          char more[500];
                          __attribute__((section("a section with a long name"))) char odd[70] = {1};)")});
  EXPECT_EQ(bytes_of({"b.c.o", ""}, ".tbss"), 300U);
  EXPECT_EQ(bytes_of({"b.c.o", ""}, ".bss"), 500U);
  EXPECT_EQ(bytes_of({"b.c.o", ""}, "a section with a long name"), 70U);
  EXPECT_EQ(definers("zeros"), Words{"b.c.o|"});
  EXPECT_EQ(definers("_end"), Words{"the linker"});
}

class GnuMaps : public Maps {};

INSTANTIATE_TEST_SUITE_P(Linkers, GnuMaps, testing::Values("gnu"), parameter_name);

TEST_P(GnuMaps, TheFirstObjectIsNotChargedForTheLinkersTables) {
  run_linker("libhelp.so", {compile("help.c", "const char table[800] = {1}; int help(void) { return 1; }")},
             {"-shared", "-z", "relro"});
  const Input first{
      compile("a.c",
              "extern const char table[]; int help(void); int start(int i) { return help() + table[i]; }",
              {"-fno-pic", "-fno-asynchronous-unwind-tables"}),
      ""};
  link({first.file, compile("b.c", "void b(void) {}"), "libhelp.so"}, {"--eh-frame-hdr", "-z", "relro"});
  for (const char* name : {".plt", ".got.plt", ".dynsym", ".rela.dyn", ".eh_frame", ".data.rel.ro"}) {
    const auto section = std::ranges::find(map_.sections, name, &LinkMap::Section::name);
    ASSERT_NE(section, map_.sections.end()) << name;
    EXPECT_GT(section->linker, 0U) << name;
  }
  EXPECT_EQ(bytes_of(first, "."), bytes_of(first, ".text"));
  EXPECT_GT(bytes_of({"b.c.o", ""}, ".eh_frame"), 0U);
}

class WindowsMaps : public Maps {};

INSTANTIATE_TEST_SUITE_P(Linkers, WindowsMaps, testing::Values("windows"), parameter_name);

TEST_P(WindowsMaps, BytesWithoutASymbolGoToTheMemberThatHasThem) {
  const auto bytes = [](int count) {
    return "asm(\".section .blob,\\\"dr\\\"; .zero " + std::to_string(count) + "; .text\");";
  };
  link({compile("a.c", "int start(void) { return 0; }"),
        pack("libone.a", {compile("one/util.c", "int one(void) { return 1; }")}),
        pack("libtwo.a", {compile("two/util.c", bytes(200) + "int two(void) { return 2; }")}),
        pack("libthree.a", {compile("three/util.c", bytes(300))})},
       {"--whole-archive"});
  EXPECT_EQ(bytes_of({"libone.a", "util.c.o"}, ".blob"), 0U);
  EXPECT_EQ(bytes_of({"libtwo.a", "util.c.o"}, ".blob"), 200U);
  EXPECT_EQ(bytes_of({"libthree.a", "util.c.o"}, ".blob"), 300U);
}

TEST(Members, HaveTheirNamesInEveryKindOfArchive) {
  Project project;
  const Words names{"a.o", "a name of more than sixteen letters.o", "another long name.o"};
  for (const std::string& name : names) {
    project.write(name, "in " + name);
  }
  for (const std::string format : {"gnu", "bsd", "coff"}) {
    must(project.execute(
        {need_zig() / "bin/zig", "ar", "--format=" + format, "qcsD", format, names[0], names[1], names[2]}));
    const std::string archive = project.read(format);
    Words found;
    for (const actions::Member& member : actions::read_members(archive)) {
      found.emplace_back(member.name);
      EXPECT_EQ(member.bytes, "in " + found.back()) << format;
    }
    EXPECT_EQ(found, names) << format;
  }
}

TEST(Members, ThatGccMadeForLinkTimeOptimisationAreBitcode) {
  Project project;
  project.write("a.c", "int a;");
  must(project.execute({"gcc", "-flto", "-c", "a.c"}));
  EXPECT_TRUE(actions::is_bitcode(project.read("a.o")));
}

}  // namespace
}  // namespace tenon::test
