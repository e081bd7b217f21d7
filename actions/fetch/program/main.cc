// tenon-fetch: the one program of a build that uses the network. Its URLs come through the environment,
// which other users cannot read; settings.h has the rest of that.
//
//   download OUTPUT [SHA256]                          an archive
//   resolve head | tag NAME | branch NAME | rev HEX   prints a commit's id, and nothing else
//   checkout COMMIT OUTPUT_FOLDER [only PATH...]      a commit's files, with all its submodules or only these
#include <cstdio>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/checkout.h"
#include "actions/fetch/program/download.h"
#include "actions/fetch/program/git_source.h"
#include "actions/fetch/program/one_line.h"
#include "base/helper_main.h"
#include "base/text.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

[[noreturn]] void wrong_usage() {
  throw base::Error("CLI0001", "tenon-fetch cannot understand its arguments",
                    "it is run by `tenon`, and both must come from one installation");
}

std::string revision_digits(const std::string& text) {
  std::string digits = base::lower_case(text);
  if (digits.size() < 7 || digits.size() > 64 ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw base::Error("PKG0002", "'" + one_line(text) + "' is no commit id",
                      "give 7 to 64 hexadecimal digits, or use `tag` or `branch` for a name");
  }
  return digits;
}

ObjectId resolve(GitSource& source, const Words& words) {
  if (words.size() == 2 && words[1] == "head") return source.resolve_ref("HEAD");
  if (words.size() != 3) wrong_usage();
  if (words[1] == "tag") return source.resolve_ref("refs/tags/" + words[2]);
  if (words[1] == "branch") return source.resolve_ref("refs/heads/" + words[2]);
  if (words[1] != "rev") wrong_usage();
  return source.resolve_rev(revision_digits(words[2]));
}

void run(const Words& words) {
  const FetchSettings settings = FetchSettings::take_from_environment();
  const bool names_submodules = words.size() > 3 && words[0] == "checkout" && words[3] == "only";
  if (words.size() < 2 || (words.size() > 3 && !names_submodules)) wrong_usage();
  if (words[0] == "download") {
    const auto expected =
        words.size() == 3 ? base::Digest::from_hex(base::lower_case(words[2])) : std::nullopt;
    if (words.size() == 3 && !expected) wrong_usage();
    return download(settings, words[1], expected);
  }

  if (settings.repositories.empty()) wrong_usage();
  start_libgit2();
  if (words[0] == "resolve") {
    return with_mirrors(settings, [&](const std::string& url) {
      GitSource source(settings, url);
      std::puts(resolve(source, words).c_str());
    });
  }
  if (words[0] != "checkout" || words.size() < 3) wrong_usage();
  const ObjectId commit = base::lower_case(words[1]);
  if (!is_object_id(commit)) {
    throw base::Error("PKG0008", "'" + one_line(commit) + "' is not the 40 digits of a commit",
                      "lock the source again with `tenon update`");
  }
  const SubmoduleChoice choice{names_submodules ? std::optional(Words(words.begin() + 4, words.end()))
                                                : std::nullopt};
  with_mirrors(settings, [&](const std::string& url) { check_out(settings, url, commit, choice, words[2]); });
}

}  // namespace
}  // namespace actions

int main(int argc, char** argv) { return base::helper_main(argc, argv, actions::run); }
