// A record has C's size and offsets in every language, or is listed as left out. Each language's program
// prints a line for each record, `NAME SIZE OFFSET...`, and so does a C program.

#include <algorithm>
#include <sstream>

#include "bind/random_records.h"
#include "bind/workspace.h"

namespace tenon::test {
namespace {

using Records = std::vector<Sample>;

// Unless TENON_TEST_SEED asks for other records.
Samples seeded_records(unsigned seed) {
  return random_records(std::stoul(variable("TENON_TEST_SEED").value_or(std::to_string(seed))), 200);
}

Records kept(const Records& records, const std::string& module) {
  Records found;
  for (const Sample& record : records) {
    if (left_out(module, (record.is_union ? "union " : "struct ") + record.name).empty()) {
      found.push_back(record);
    } else {
      EXPECT_FALSE(record.is_plain) << record.name << " is left out";
    }
  }
  return found;
}

// How a language prints a record's line. `@R` stands for the record, and `@F` for a field.
struct Printing {
  std::string size;
  std::string offset;
  std::string end;
};

const Printing in_c{R"(text("@R"); number(sizeof(@R));)", "number(offsetof(@R, @F));", R"(text("\n");)"};
const Printing in_d{R"(text("@R"); number(@R.sizeof);)", "number(@R.@F.offsetof);", R"(text("\n");)"};
const Printing in_pascal{"Write('@R ', SizeOf(@R));", "Write(' ', PtrUInt(@@R(nil^).@F));", "WriteLn;"};
const Printing in_python{"print('@R', ctypes.sizeof(api.@R)", ", api.@R.@F.offset", ")"};

std::string filled(std::string text, const std::string& mark, const std::string& word) {
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += word.size()) {
    text.replace(at, mark.size(), word);
  }
  return text;
}

std::string statements(const Records& records, const Printing& printing) {
  std::string text;
  for (const Sample& record : records) {
    std::string line = printing.size;
    for (const std::string& field : record.fields) line += filled(printing.offset, "@F", field);
    text += filled(line, "@R", record.name) + printing.end + "\n";
  }
  return text;
}

std::string lines_for(const Records& records, const std::string& all_lines) {
  std::string text;
  for (const Sample& record : records)
    text += record.name + " " + between("\n" + all_lines, "\n" + record.name + " ", "\n") + "\n";
  return text;
}

std::string d_program(const Records& records) {
  return "import api;\nextern (C) void text(const char*);\nextern (C) void number(size_t);\n"
         "extern (C) void print_d() {\n" +
         statements(records, in_d) + "}\n";
}

// It needs nothing of a C library but `put`.
std::string c_program(const Records& records) {
  return R"(#include <stddef.h>
#include "api.h"
void put(char c);
void text(const char* s) { while (*s) put(*s++); }
static void digits(size_t n) { if (n > 9) digits(n / 10); put('0' + n % 10); }
void number(size_t n) { put(' '); digits(n); }
void print_c(void) {
)" + statements(records, in_c) +
         "}\n";
}

// What a compiler would make of a tape module, since tape lays its structs out as plain C does.
class TapeLayouts {
 public:
  explicit TapeLayouts(const std::string& module) {
    std::istringstream lines{module};
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("pub struct ")) continue;
      const std::string name = between(line, "pub struct ", " ");
      Shape shape;
      std::string offsets;
      while (std::getline(lines, line) && line != "}") {
        const Shape field = shape_of(between(line, ": ", ";"));
        shape.size = round_up(shape.size, field.alignment);
        offsets += " " + std::to_string(shape.size);
        shape = {shape.size + field.size, std::max(shape.alignment, field.alignment)};
      }
      shape.size = round_up(shape.size, shape.alignment);
      shapes_[name] = shape;
      text += name + " " + std::to_string(shape.size) + offsets + "\n";
    }
  }

  std::string text;

 private:
  struct Shape {
    size_t size = 0;
    size_t alignment = 1;
  };

  static size_t round_up(size_t value, size_t step) { return (value + step - 1) / step * step; }

  [[nodiscard]] Shape shape_of(const std::string& type) const {
    if (shapes_.contains(type)) return shapes_.at(type);
    if (type.starts_with('[')) {
      const Shape element = shape_of(type.substr(type.find(']') + 1));
      return {element.size * std::stoul(type.substr(1)), element.alignment};
    }
    const size_t size = type.starts_with('*') ? 8 : type == "bool" ? 1 : std::stoul(type.substr(1)) / 8;
    return {size, size};
  }

  std::map<std::string, Shape> shapes_;
};

// Neither needs the target to be this machine.
void expect_python_and_tape(const Workspace& work, const char* target, const Records& all,
                            const std::string& c) {
  const Records python = kept(all, work.bind({.lang = "python", .target = target}));
  EXPECT_EQ(work.run_python("import api, ctypes\n" + statements(python, in_python)), lines_for(python, c));

  const std::string module = work.bind({.lang = "tape", .target = target});
  const Records tape = kept(all, module);
  EXPECT_EQ(lines_for(tape, TapeLayouts{module}.text), lines_for(tape, c));
}

void expect_linux_layouts(const Workspace& work, const Records& all) {
  work.write("layouts.c", c_program(all) + "int putchar(int);\nvoid put(char c) { putchar(c); }\n");
  work.clang(linux_x86, {"-fPIC", "-c", "layouts.c"});
  const std::string c = work.run_c("#include \"layouts.c\"\nint main(void) { print_c(); }\n");

  const Records d = kept(all, work.bind({.lang = "d"}));
  EXPECT_EQ(
      work.run_d(d_program(d) + "extern (C) int main() { print_d(); return 0; }\n", {"api.d", "layouts.o"}),
      lines_for(d, c));
  const Records pascal = kept(all, work.bind({.lang = "pascal"}));
  EXPECT_EQ(work.run_pascal("uses api;\nbegin\n" + statements(pascal, in_pascal) + "end.\n"),
            lines_for(pascal, c));
  expect_python_and_tape(work, linux_x86, all, c);
}

// Without a C runtime, which takes minutes to build.
std::string run_under_wine(const Workspace& work, const std::string& c_source, const std::string& d_source) {
  work.write("main.c", c_source + R"(
void* GetStdHandle(int);
int WriteFile(void*, const void*, unsigned, unsigned*, void*);
void ExitProcess(unsigned);
void print_d(void);
static char buffer[1 << 20];
static unsigned used;
void put(char c) { buffer[used++] = c; }
void start(void) {
  print_c();
  text("--\n");
  print_d();
  ExitProcess(!WriteFile(GetStdHandle(-11), buffer, used, &used, 0));
}
)");
  work.write("layouts.d", d_source);
  work.write("kernel32.def", "LIBRARY kernel32.dll\nEXPORTS\nGetStdHandle\nWriteFile\nExitProcess\n");
  work.clang(windows, {"-c", "main.c", "-o", "main.obj"});
  work.run({need_program("ldc2"), "-betterC", "-mtriple=x86_64-windows-gnu", "-c", "layouts.d",
            "-of=layouts.obj"});
  work.run({"toolchain/bin/zig", "dlltool", "-m", "i386:x86-64", "-d", "kernel32.def", "-l", "kernel32.lib"});
  work.run({"toolchain/bin/lld-link", "-entry:start", "-subsystem:console", "-nodefaultlib", "-out:main.exe",
            "main.obj", "layouts.obj", "kernel32.lib"});

  const Path prefix = Path{variable("TENON_TEST_CACHE").value_or(work.path())} / "wine-bind";
  std::filesystem::create_directories(prefix);
  Command command;
  command.words = {need_program("wine"), "main.exe"};
  command.folder = work.path();
  command.patience = std::chrono::seconds{500};
  command.env.insert({{"WINEPREFIX", prefix},
                      {"HOME", work.path()},
                      {"WINEDEBUG", "-all"},
                      {"WINEDLLOVERRIDES", "mscoree,mshtml="}});
  const Result result = run(command);
  EXPECT_EQ(result.status, 0);
  // The prefix's server outlives the program by a few seconds, and writes there when it ends.
  command.words = {need_program("wineserver"), "--wait"};
  run(command);
  return result.out;
}

TEST(BindLayout, RandomRecordsMatchCOnLinux) {
  const Samples samples = seeded_records(1);
  expect_linux_layouts(Workspace{samples.header}, samples.records);
}

TEST(BindLayout, RandomRecordsMatchCOnWindows) {
  const Samples samples = seeded_records(2);
  const Workspace work{samples.header};
  const Records d = kept(samples.records, work.bind({.lang = "d", .target = windows}));
  const std::string output = run_under_wine(work, c_program(samples.records), d_program(d));
  const std::string c = output.substr(0, output.find("--\n"));
  EXPECT_EQ(output, c + "--\n" + lines_for(d, c));
  expect_python_and_tape(work, windows, samples.records, c);
}

TEST(BindLayout, PackedAndAnonymousMembersMatchCOrAreLeftOut) {
  const Workspace work{R"(
typedef struct __attribute__((packed, aligned(8))) { int a; long b; } Realigned;
#pragma pack(2)
typedef struct { int a; long b; } Tight;
#pragma pack()
typedef struct { struct { long a; char b; }; union { char c; short d; }; int last; } Anonymous;
typedef struct { char a; double rest[]; } Flexible;
)"};
  expect_linux_layouts(work, {{.name = "Realigned", .fields = {"a", "b"}, .is_plain = false},
                              {.name = "Tight", .fields = {"a", "b"}, .is_plain = false},
                              {.name = "Anonymous", .fields = {"last"}, .is_plain = false},
                              {.name = "Flexible", .fields = {"a", "rest"}, .is_plain = false}});
  EXPECT_TRUE(lacks(work.read("api.d"), "Left out"));
  for (const char* file : {"api.pas", "api.py"}) {
    EXPECT_EQ(left_out(work.read(file), "struct Tight") + left_out(work.read(file), "struct Anonymous"), "");
  }
  for (const char* lang : {"lyric", "xtlang", "tape"}) {
    const std::string module = work.bind({.lang = lang});
    for (const std::string name : {"Realigned", "Tight", "Anonymous", "Flexible"}) {
      EXPECT_NE(left_out(module, "struct " + name), "") << lang << " has " << name;
    }
  }
}

TEST(BindLayout, ModuleForAnotherTargetRefusesToLoad) {
  const Workspace work{"struct link { void* next; int value; };\n"};
  for (const char* lang : {"d", "pascal", "python"}) work.bind({.lang = lang, .target = wasi});
  const auto complaint = [&](const Words& words) {
    Command command;
    command.words = words;
    command.folder = work.path();
    return run(command).text();
  };
  EXPECT_TRUE(contains(complaint({need_program("ldc2"), "-o-", "api.d"}), "static assert"));
  EXPECT_TRUE(contains(complaint({need_program("fpc"), "api.pas"}), "The layout of link differs"));
  EXPECT_TRUE(contains(complaint({"python3", "api.py"}), "the layout of link differs"));
}

}  // namespace
}  // namespace tenon::test
