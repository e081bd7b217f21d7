// Lyric, xtlang and tape have no compiler among our tools, so their modules are compared with known text.
// To accept a change, run with TENON_UPDATE_GOLDEN=1 and read the difference.

#include "bind/workspace.h"

namespace tenon::test {
namespace {

void expect_golden(const std::string& lang, const std::string& file) {
  const Workspace work;
  work.write("geo.h", bind_testdata("geo.h"));
  const std::string module = work.bind({.lang = lang, .header = "geo.h", .module = "geo", .library = "geo"});
  if (variable("TENON_UPDATE_GOLDEN")) write_file(checkout() / "tests/bind/testdata/golden" / file, module);
  EXPECT_EQ(module, bind_testdata("golden/" + file));
}

TEST(BindGolden, Lyric) { expect_golden("lyric", "geo.lyr"); }
TEST(BindGolden, Xtlang) { expect_golden("xtlang", "geo.xtm"); }
TEST(BindGolden, Tape) { expect_golden("tape", "geo.tape"); }

TEST(BindGolden, KissFftForXtlangFollowsItsDefines) {
  const Workspace work;
  Bind bind{.lang = "xtlang",
            .header = "/usr/include/kissfft/kiss_fft.h",
            .module = "kissfft",
            .library = "kiss_fft"};
  need(std::filesystem::exists(bind.header), bind.header);
  const std::string module = work.bind(bind);
  EXPECT_TRUE(contains(module, "(bind-dylib kissfft \"libkiss_fft.so\")"));
  EXPECT_TRUE(contains(module, "(bind-type kiss_fft_cpx <float,float>)"));
  EXPECT_TRUE(contains(module, "(bind-alias kiss_fft_cfg i8*)"));
  EXPECT_TRUE(
      contains(module, "(bind-lib kissfft kiss_fft [void,kiss_fft_cfg,kiss_fft_cpx*,kiss_fft_cpx*]*)"));
  EXPECT_LT(module.find("(bind-alias kiss_fft_cfg"), module.find("(bind-lib"));

  bind.flags = {"-DFIXED_POINT=16"};
  EXPECT_TRUE(contains(work.bind(bind), "(bind-type kiss_fft_cpx <i16,i16>)"));
}

TEST(BindGolden, XtlangPointsToARecordThatAnotherHeaderCompletes) {
  const Workspace work{R"(typedef struct plan* handle;
typedef struct { float re, im; } pair;
struct plan { int size; int factors[2 * 32]; pair table[1]; };
)"};
  EXPECT_TRUE(contains(work.bind({.lang = "xtlang"}), R"((bind-type pair <float,float>) ;; re im
(bind-type plan <i32,|64,i32|,|1,pair|>) ;; size factors table
(bind-alias handle plan*)
)"));
}

}  // namespace
}  // namespace tenon::test
