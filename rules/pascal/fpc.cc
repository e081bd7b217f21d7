#include "rules/pascal/fpc.h"

#include <fmt/core.h>

#include <cctype>

#include "actions/kinds.h"
#include "actions/paths.h"

namespace rules {
namespace {

// The body of the unit `tenon_link`, which `add_link` writes. The unit runs the constructors of C and C++,
// since fpc's start of a program keeps glibc from running them.
std::string start_of(const PascalBuild& build) {
  const std::string constructors = R"(  at := @first;
  while at <> @last do begin
    at^(argc, argv, envp);
    inc(at)
  end;
)";
  std::string declarations;
  std::string calls;
  for (const std::string& function : build.runtime_initialisers) {
    declarations += fmt::format("function {0}: longint; cdecl; external name '{0}';", function);
    calls += fmt::format("  {};\n", function);
  }
  return fmt::format(R"(interface
implementation
type constructor_ = procedure(count: longint; arguments, environment: ppchar); cdecl;
var
  first: constructor_; external name '__init_array_start';
  last: constructor_; external name '__init_array_end';
  at: ^constructor_;
{}
begin
{}{}end.
)",
                     declarations, build.line.shared ? "" : constructors, calls);
}

// fpc hands what follows -k to the linker as part of one line, so inputs get plain names, and what it
// should link in its own order is asked for by a unit.
void add_link(const PascalBuild& build, engine::Action& action) {
  actions::Words& words = action.arguments;
  const auto to_linker = [&](const std::string& word) {
    words.push_back("-k" + (base::contains(word, " ") ? '"' + word + '"' : word));
  };
  const auto add_input = [&](const std::string& name, const engine::Input::Content& content) {
    return action.inputs.emplace_back(base::join(actions::inputs_folder, name), content).path;
  };
  const auto numbered = [&](std::string_view ending) {
    return fmt::format("part{}{}", action.inputs.size(), ending);
  };
  to_linker("-Map=" + actions::output_path(build.line.map()));
  to_linker("--eh-frame-hdr");
  if (build.line.finds_neighbours) to_linker("-rpath=$ORIGIN:$ORIGIN/../lib");
  if (build.line.hosts_plugins) to_linker("--export-dynamic");
  for (const auto& object : build.objects) to_linker(add_input(numbered(".o"), object));
  to_linker("--whole-archive");
  for (const auto& archive : build.whole_archives) to_linker(add_input(numbered(".a"), archive));
  to_linker("--no-whole-archive");
  for (const auto& [name, dylib] : build.dylibs) to_linker(add_input(name, dylib));

  // Without libc's own end, C's buffered output would be lost.
  std::string unit = "unit tenon_link;\n{$warnings off}\n{$linklib c}\n";
  for (const auto& archive : build.archives)
    unit += fmt::format("{{$linklib {}}}\n", base::basename(add_input("lib" + numbered(".a"), archive)));
  for (const actions::Words* flags : {&build.line.flags, &build.line.library_flags}) {
    for (const std::string& flag : *flags) {
      if (flag.starts_with("-l") && flag.find_first_of("}' \n") == std::string::npos) {
        unit += fmt::format("{{$linklib {}}}\n", flag.substr(2));
      } else if (flag.starts_with("-L")) {
        words.push_back("-Fl" + flag.substr(2));
      } else if (flag != "-Xlinker" && flag != "-pthread") {
        for (const std::string& word :
             flag.starts_with("-Wl,") ? base::split(flag.substr(4), ",") : actions::Words{flag})
          to_linker(word);
      }
    }
  }
  add_input("tenon_link.pas",
            engine::Literal{
                unit + "{$linklib gcc}\n" +
                (build.line.has_cxx || !build.runtime_initialisers.empty() ? "{$linklib gcc_s}\n" : "") +
                start_of(build)});
  words.insert(words.end(), {fmt::format("-Fu{}", actions::inputs_folder),
                             fmt::format("-Fl{}", actions::inputs_folder), "-Fatenon_link"});
}

}  // namespace

PascalKind pascal_kind(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> comments[] = {
      {"{", "}"}, {"(*", "*)"}, {"//", "\n"}};
  for (text = base::without_bom(text); !text.empty();) {
    const auto* comment =
        std::ranges::find_if(comments, [&](const auto& marks) { return text.starts_with(marks.first); });
    if (comment == std::end(comments) && std::isspace(static_cast<unsigned char>(text.front())) == 0) break;
    const size_t end = comment == std::end(comments)
                           ? 1
                           : std::min(text.find(comment->second), text.size()) + comment->second.size();
    text.remove_prefix(std::min(end, text.size()));
  }
  std::string word;
  for (const unsigned char c : text) {
    if (std::isalpha(c) == 0) break;
    word += static_cast<char>(std::tolower(c));
  }
  // A program need not say that it is one.
  return word == "unit" ? PascalKind::Unit : word == "library" ? PascalKind::Library : PascalKind::Program;
}

engine::Action pascal_action(engine::Reads& reads, actions::HostFiles host, const PascalBuild& build,
                             engine::ViewSpec mounts) {
  const std::string name = reads.variable("FPC").value_or("fpc");
  const std::optional<std::string> program = actions::find_program(name, reads);
  if (!program) {
    throw base::Error("ENV0002", fmt::format("Pascal sources need '{}', which this machine lacks", name),
                      "install Free Pascal (Debian: fp-compiler), or name it in $FPC");
  }
  host.add_program(*program);
  actions::Words folders = build.line.host_folders;
  folders.emplace_back("/etc/fpc.cfg");
  base::append(mounts, host.system(folders));
  mounts.push_back({std::string(actions::inputs_folder), engine::InputFolder{}});

  // With -B, fpc trusts no .ppu beside a source by its time, which is in no key.
  const actions::CompileOptions& options = build.options;
  engine::Action action{
      .kind = actions::kind("link"),
      .arguments = {*program, "-B", "-l-", "-v0ew", "-Cg", fmt::format("-FU{}", sandbox::temp_folder),
                    fmt::format("-FE{}", actions::output_folder),
                    "-o" + actions::output_path(build.line.output)},
      .environment = {fmt::format("PATH={}:/usr/bin:/bin", base::parent(*program)), "SOURCE_DATE_EPOCH=0"},
      .view = std::make_shared<const engine::ViewSpec>(std::move(mounts)),
      .reads = {build.source},
      .outputs = {{.name = build.line.output, .executable = true}, {build.line.map()}}};
  actions::Words& words = action.arguments;
  words.push_back(options.optimisation == 0 ? "-O-" : fmt::format("-O{}", options.optimisation));
  const bool strips = build.line.stripping == actions::Stripping::Strip;
  words.emplace_back(strips ? "-Xs" : "-Xs-");
  if (options.debug_info && !strips) words.emplace_back("-gw3");
  if (options.fast_math) words.emplace_back("-OoFASTMATH");
  if (options.deny_warnings) words.emplace_back("-Sew");
  for (const std::string& folder : options.includes)
    words.insert(words.end(), {"-Fu" + actions::as_argument(folder), "-Fi" + actions::as_argument(folder)});
  add_link(build, action);
  base::append(words, options.flags);
  words.push_back(actions::as_argument(build.source));
  return action;
}

}  // namespace rules
