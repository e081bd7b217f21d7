// tenon-index COMPILER...: has the compiler preprocess all standard headers, and writes the output `index`;
// see actions/precompile/index.h. The index is empty if the compiler cannot read the tiers.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "actions/paths.h"
#include "actions/precompile/index.h"
#include "actions/precompile/source_text.h"
#include "base/helper_main.h"
#include "base/process.h"

namespace actions::precompile {
namespace {

using Words = std::vector<std::string>;

// Beside the headers without an ending that libc++ has.
constexpr std::string_view c_headers =
    "assert.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h setjmp.h signal.h stdarg.h "
    "stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h uchar.h wchar.h wctype.h alloca.h "
    "arpa/inet.h byteswap.h cxxabi.h dirent.h dlfcn.h endian.h execinfo.h fcntl.h features.h getopt.h "
    "libgen.h malloc.h memory.h netdb.h netinet/in.h netinet/tcp.h poll.h pthread.h pwd.h regex.h sched.h "
    "semaphore.h strings.h sys/cdefs.h sys/file.h sys/ioctl.h sys/mman.h sys/param.h sys/resource.h "
    "sys/select.h sys/socket.h sys/stat.h sys/syscall.h sys/time.h sys/types.h sys/uio.h sys/un.h "
    "sys/utsname.h sys/wait.h syslog.h termios.h unistd.h";

constexpr std::string_view keywords =
    "alignas alignof asm auto bool char char16_t char32_t char8_t class concept const consteval constexpr "
    "constinit decltype default delete double enum explicit extern false final float friend inline int long "
    "namespace new noexcept nullptr operator requires short signed sizeof static static_assert struct "
    "template thread_local throw true typedef typename union unsigned using void volatile wchar_t";

Words headers_to_index() {
  Words names(std::begin(tiers), std::end(tiers));
  for (const base::FolderEntry& entry :
       base::entries_in(base::join(toolchain_folder, "lib/zig/libcxx/include"))) {
    if (entry.type == base::FileType::File && !entry.name.starts_with('_') &&
        !base::contains(entry.name, "."))
      base::append_new(names, Words{entry.name});
  }
  base::append(names, base::split(c_headers, " "));
  return names;
}

// Follows the braces of preprocessed code, to tell the names that stand outside any class or function.
class Scopes {
 public:
  // Whether the token is such a name.
  bool pass(TokenSpan tokens, size_t at) {
    const Token& token = tokens[at];
    if (token.kind == Token::Kind::Mark) pass_mark(token.text.front());
    if (token == "namespace") next_ = Scope::Namespace;
    if (token == "\"C\"" || token == "\"C++\"") next_ = Scope::Linkage;
    if (token == "struct" || token == "class" || token == "union" || token == "enum") next_ = Scope::Other;
    return token.is_name() && brackets_ == 0 && std::ranges::count(open_, Scope::Other) == 0 &&
           !token.text.starts_with('_') && (at == 0 || tokens[at - 1] != "::");
  }

  bool is_global() const { return std::ranges::count(open_, Scope::Namespace) == 0; }

 private:
  enum class Scope : uint8_t { Namespace, Linkage, Other };

  void pass_mark(char mark) {
    if (mark == '(' || mark == '[') ++brackets_;
    if (mark == ')' || mark == ']') --brackets_;
    if (mark == '{') open_.push_back(next_);
    if (mark == '}' && !open_.empty()) open_.pop_back();
    if (mark == '{' || mark == ';' || (mark == '(' && next_ == Scope::Linkage)) next_ = Scope::Other;
  }

  std::vector<Scope> open_;
  Scope next_ = Scope::Other;
  int brackets_ = 0;
};

class Indexer {
 public:
  // `tree` has a line for each #include, with as many dots as it is deep, and the path.
  bool read_includes(const Words& wanted, std::string_view tree) {
    std::vector<File*> open;
    std::vector<File*> tops;
    for (auto name = wanted.begin(); !tree.empty();) {
      const std::string_view line = base::pop_line(tree);
      const size_t depth = line.find_first_not_of('.');
      if (depth == 0 || depth > open.size() + 1 || line[depth] != ' ') continue;
      File& file = files_[std::string(line.substr(depth + 1))];
      open.resize(depth - 1);
      if (!open.empty()) open.back()->includes.insert(&file);
      open.push_back(&file);
      if (depth > 1) continue;
      name = std::find_if(name, wanted.end(),
                          [&](const std::string& each) { return line.ends_with("/" + each); });
      if (name == wanted.end()) return false;
      content_.headers.emplace_back(*name++, HeaderSet());
      tops.push_back(&file);
    }
    for (size_t header = 0; header < tops.size(); ++header) mark(*tops[header], header);
    for (size_t inner = 0; inner < tops.size(); ++inner) {
      for (size_t outer = 0; outer < tops.size(); ++outer)
        content_.headers[outer].second[inner] = tops[inner]->read_by[outer];
    }
    return tops.size() >= tier_count && content_.headers[tier_count - 1].first == tiers[tier_count - 1];
  }

  void read_files() {
    std::set<std::string> deprecated;
    std::map<std::string, bool> lookups;  // and whether `__has_include` asks for it
    for (const auto& [path, file] : files_) {
      const SourceText text(base::read_file(path).value_or(""));
      for (const Token& token : text.tokens()) {
        if (token.is_name()) uses_of(token.text).mentioned_by |= file.read_by;
      }
      if ((file.read_by << (file.read_by.size() - tier_count)).none()) continue;
      for (const Line& line : text.lines()) {
        if (line.kind == Line::Kind::Pragma && line.tokens.size() > 3 && line.tokens[1] == "deprecated")
          deprecated.emplace(line.tokens[3].text);
        if (line.kind != Line::Kind::Include && line.kind != Line::Kind::If) continue;
        for (const Token& token : line.tokens) {
          if (token.kind == Token::Kind::Quoted && token.text.starts_with('<'))
            lookups[std::string(unquoted(token.text))] |= line.kind == Line::Kind::If;
        }
      }
    }
    content_.deprecated_macros.assign(deprecated.begin(), deprecated.end());
    // Of the lines in branches that are not taken, only those stay that name a file which some header reads.
    std::unordered_set<std::string_view> endings;
    for (const auto& [path, file] : files_) {
      for (size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;)
        endings.insert(std::string_view(path).substr(slash + 1));
    }
    for (const auto& [name, is_tested] : lookups) {
      if (is_tested || endings.contains(name)) content_.lookups.push_back(name);
    }
  }

  void read_output(const SourceText& output) {
    const Words all_keywords = base::split(keywords, " ");
    const File* file = nullptr;
    Scopes scopes;
    for (const Line& line : output.lines()) {
      if (line.tokens.empty()) continue;
      const std::string_view first = line.tokens.front().text;
      if (line.kind == Line::Kind::Marker) {
        const auto found = files_.find(unquoted(first));
        file = found == files_.end() ? nullptr : &found->second;
      } else if (line.kind == Line::Kind::Define || line.kind == Line::Kind::Undef) {
        change(first, line.kind == Line::Kind::Define ? spelling(line.tokens) : "", file);
      }
      for (size_t at = 0; line.kind == Line::Kind::Code && file != nullptr && at < line.tokens.size(); ++at) {
        if (!scopes.pass(line.tokens, at) || std::ranges::binary_search(all_keywords, line.tokens[at].text))
          continue;
        Uses& uses = uses_of(line.tokens[at].text);
        uses.declared_by |= file->read_by;
        uses.is_global |= scopes.is_global() || line.tokens[at] == "std";
      }
    }
  }

  std::string encode() && {
    for (const std::string& name : unsteady_) uses_of(name).definition.clear();
    for (auto& [name, uses] : names_) content_.names.emplace(name, std::move(uses));
    return content_.encode();
  }

 private:
  using Uses = NameUses<std::string>;

  struct File {
    std::set<File*> includes;
    HeaderSet read_by;
  };

  static void mark(File& file, size_t header) {
    if (file.read_by.test(header)) return;
    file.read_by.set(header);
    for (File* included : file.includes) mark(*included, header);
  }

  Uses& uses_of(std::string_view name) {
    const auto found = names_.find(name);
    return found != names_.end() ? found->second : names_[std::string(name)];
  }

  // Without a file, the compiler or its command does it. The definition of an #undef is empty.
  void change(std::string_view name, const std::string& definition, const File* file) {
    Uses& uses = uses_of(name);
    if (file == nullptr) {
      uses.is_predefined = !definition.empty();
      uses.predefinition = definition;
      return;
    }
    uses.changed_by |= file->read_by;
    if (!definition.empty() &&
        first_definitions_.try_emplace(std::string(name), definition).first->second != definition)
      unsteady_.emplace(name);
    uses.is_macro |= !definition.empty();
    uses.definition = definition;
  }

  IndexContent content_;
  base::TextMap<File> files_;
  base::TextMap<Uses> names_;
  base::TextMap<std::string> first_definitions_;
  std::set<std::string> unsteady_;
};

std::string make_index(Words command) {
  const Words wanted = headers_to_index();
  std::string source;
  for (const std::string& name : wanted)
    source += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
  base::append(command, Words{"-w", "-ferror-limit=0", "-E", "-dD", "-H", "-fshow-skipped-includes", "-x",
                              "c++", "-"});
  const base::MemoryFile input(source);
  const base::MemoryFile output;
  const base::MemoryFile tree;
  // A header that does not suit the flags or the target says #error, and the others still count.
  const int status =
      base::Process({command,
                     base::environment_variables(),
                     {{STDIN_FILENO, input.fd()}, {STDOUT_FILENO, output.fd()}, {STDERR_FILENO, tree.fd()}}})
          .wait();
  if (status > 1) std::_Exit(status);
  Indexer indexer;
  if (!indexer.read_includes(wanted, tree.text())) return {};
  indexer.read_files();
  indexer.read_output(SourceText(output.text()));
  return std::move(indexer).encode();
}

}  // namespace
}  // namespace actions::precompile

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const std::vector<std::string>& command) {
    base::write_file(actions::output_path("index"), actions::precompile::make_index(command));
  });
}
