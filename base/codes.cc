// Every diagnostic code, with its exit status and what `tenon explain` says. Codes never change meaning.
#include <algorithm>

#include "base/diagnostic.h"

namespace base {
namespace {

constexpr Code table[] = {
    {"AUD0001", 1, "no build has recorded that output",
     "`audit` and `why` build nothing: they read the record that a build leaves in\n"
     "out/PROFILE/TRIPLE/.audit. Build first, and give them the same --profile and --target, or the path\n"
     "of the output."},
    {"AUD0002", 1, "an output was changed after the build",
     "Its bytes are not those that the build made, so the record does not describe it. A build that was\n"
     "killed can leave this too. Build again to restore it. To strip a binary and still audit it, set\n"
     "`strip` in the profile."},
    {"AUD0003", 1, "an output holds bytes of a denied kind",
     "`--deny host` fails for an object, an archive member, a header or a shared library of this\n"
     "machine. `--deny prebuilt` fails for an object, a member or a shared library that came compiled.\n"
     "`tenon audit NAME --file PATH` says how one got in."},
    {"AUD0004", 1, "no step of the output has read or made that file",
     "A file is found by its path, by the end of its path, or as @TREE/PATH."},
    {"AUD0005", 2, "a saved audit cannot be read",
     "`--from` and `--diff` take what `tenon dist` wrote or `tenon audit NAME --json` printed, from this\n"
     "Tenon or an earlier one. The file must be whole, and in UTF-8."},
    {"AUD0006", 1, "a step gave other bytes when it ran again",
     "Either the step is not reproducible, because it uses the clock, a random number or something else\n"
     "that no key holds, or a cache gave a result that the step never made. `verify` leaves the second\n"
     "result in the local cache, so a second `verify` passes only in the latter case.\n"
     "If a unit differs with and without precompiled headers, set `precompile = false` in the profile."},
    {"AUD0007", 1, "a file is not the one that a saved audit describes",
     "The audit holds the SHA-256 of one file. Another release or target has other bytes, and so has a\n"
     "binary that was stripped or signed after the build. Without the binary, `--from` still answers."},
    {"AUD0008", 1, "a component has no licence text",
     "`dist` ships the licence texts of all that went into its binaries. It finds files such as LICENSE and\n"
     "COPYING at the top of each dependency and tree. Name other files with `licenseFiles`, in the "
     "component's\n"
     "own [package] or where a manifest names it. An empty list says that the component needs no notice."},
    {"BLD0001", 1, "a step failed",
     "A compiler, archiver, linker or other tool ended with an error, and its output is shown as it came.\n"
     "A step sees only its package, its source trees and the include folders of the packages that it\n"
     "names, so a file that exists can still be missing to it; the help then says what would allow it.\n"
     "`-v` shows the command."},
    {"BLD0002", 1, "a build script failed",
     "A Starlark file is not valid, called `fail`, passed a wrong argument, or went past a limit on its\n"
     "steps, memory or depth. The notes show the calls that led there."},
    {"BLD0003", 0, "a build script gave a warning",
     "The script called `ctx.warn`. The warning appears at every build for as long as it does."},
    {"BLD0004", 1, "this machine cannot build that for this target",
     "pkg-config answers for this machine only, and may be missing or not know the name. Frameworks need\n"
     "Apple's SDK. Bare-metal, musl and WASI builds are static, so they have no shared libraries. The host\n"
     "toolchain, the sanitizers, Pascal and D's runtime serve this machine's target alone. Move the key\n"
     "to a layer of the targets that can have it. The same holds for OpenMP, NASM and Windows resources.\n"
     "The zig toolchain also refuses a few options of a link line, such as -m32, or -static with glibc."},
    {"BLD0005", 1, "a bound header does not compile",
     "A header in `bindings` is read by itself, as C, with the package's `include` and `defines`, for\n"
     "the target being built. The compiler's words are shown as they came. One that needs another first\n"
     "can be bound through a small header that includes both."},
    {"BLD0006", 1, "a shared library cannot lie beside the binary",
     "A prebuilt shared library is copied beside each binary, which finds it by the name that it gives\n"
     "itself. That must be a plain file name: a soname on Linux, and @rpath/NAME on macOS. No two may\n"
     "share a name."},
    {"BLD0007", 1, "a step left a missing or forbidden output",
     "An output is a regular file, or a folder of files, folders and relative links that stay inside it.\n"
     "The step ended well but wrote something else, or nothing. None of it was stored."},
    {"BLD0008", 1, "the inputs of a step keep changing",
     "A result is kept only if nothing that the step read changed while it ran; otherwise the step runs\n"
     "again. That happened too many times in a row. Stop whatever writes the file, and build again."},
    {"BLD0009", 1, "a template cannot be filled",
     "A [generate] template holds an @NAME@ or a ${NAME} for which `vars` has no value, or is no text.\n"
     "Give the name a value; \"\" leaves it empty. If the ${...} belongs to the output, as in a shell\n"
     "script, write style = \"cmake-at-only\", which is CMake's @ONLY."},
    {"BLD0010", 0, "a tool gave a warning",
     "A compiler or linker ended well but had something to say. Your own warnings appear at every build\n"
     "until they are mended; those of source trees only with `-v`. `denyWarnings` in a profile makes\n"
     "your own errors."},
    {"BLD0011", 1, "generators form a cycle",
     "A run or a tool needs, however indirectly, a file that it makes itself. The message shows the way\n"
     "round."},
    {"BLD0012", 1, "two steps make one file",
     "Each file in @gen has one maker: a [generate] table, `ctx.write` or `ctx.run`. Nothing else may\n"
     "lie in a folder of `output_dirs`."},
    {"BLD0013", 1, "a tool looked for a file that is out of its reach",
     "A compiler or linker followed a link to a file that it may not see, or looked in a folder that you\n"
     "may not read. It would go on, and take another file of that name. Put the file in the package, or\n"
     "name its folder under [native.vendor]. Of a dependency, a compile sees only the `include` folders."},
    {"BLD0014", 1, "a file of Ninja's is malformed",
     "A build.ninja or a dyndep file is not one that Ninja 1.11 accepts, or it is past a limit: files nest\n"
     "64 deep, all of them expand to 1 GiB, and one command expands to 64 MiB."},
    {"BLD0015", 1, "a CMake or Meson project cannot be used as it is",
     "Tenon has configured the project, and cannot find there what was asked for: a target, a library that "
     "its\n"
     "users could link, or a readable list of tests."},
    {"BLD0016", 1, "two steps of a project use one file, in no order",
     "One step writes a file that the other writes or reads, and neither comes after the other. Under Ninja "
     "the\n"
     "result depends on which one ends last. Tenon gives each step a copy of its own, and the same one "
     "every\n"
     "time. Have one step depend on the other."},
    {"BLD0017", 1, "an option was not used",
     "CMake says that the project never looked at a variable that -D or `options` sets. It may be misspelt, "
     "or\n"
     "matter only on another platform or with another option."},
    {"CLI0001", 2, "wrong usage",
     "The command line, or a variable that stands for an option, cannot be understood.\n"
     "`tenon --help` and `tenon COMMAND --help` list what there is."},
    {"ENV0001", 2, "no sandbox works here",
     "Steps run in user namespaces or, where those are refused, under Landlock. Tenon never runs a step\n"
     "unconfined unless `--sandbox none` says so. `tenon doctor` shows what this machine allows."},
    {"ENV0002", 2, "the toolchain is missing",
     "The zig toolchain lies in libexec/tenon/toolchain beside Tenon, or in $TENON_TOOLCHAIN_DIR. The host\n"
     "toolchain is $CC and $CXX, else cc and c++, and must be gcc or clang. Tenon never changes from one\n"
     "to the other unasked: pass `--toolchain`, or set `use` under [toolchain].\n"
     "A toolchain under [toolchain.NAME] must have its programs and its sysroot, and build for its target.\n"
     "`tenon debug` needs gdb or $GDB, and `tenon check` needs clang-tidy or $CLANG_TIDY."},
    {"ENV0003", 2, "the system refused an operation",
     "A file could not be read or written, or a process could not start. The message has the system's\n"
     "reason. Nothing partial was kept, so the next build is right once the cause is gone."},
    {"ENV0004", 0, "steps cannot be observed",
     "Tenon learns what a step reads through seccomp notifications, which a process can have only once:\n"
     "not inside another observer, nor under WSL2's mirrored networking. It reads each path from the step's\n"
     "memory, and uses ptrace on a step that handles signals; Yama's ptrace_scope and old containers can\n"
     "refuse both. Everything that a step could see then counts as read, and a step that sees this\n"
     "machine's system folders runs at every build."},
    {"ENV0005", 0, "compile_commands.json belongs to something else",
     "Tenon keeps a link named compile_commands.json beside the manifest, where clangd finds it. Another\n"
     "file has that name, and was left alone. Remove it, or point your editor at out/compile_commands.json."},
    {"ENV0006", 2, "nothing here runs the target's programs",
     "Programs for Arm Linux run under qemu-aarch64, those for Windows under wine, and those for WASI\n"
     "under node, when PATH has them. `--runner` or TENON_RUNNER names another command, which gets the\n"
     "program and its arguments."},
    {"ENV0007", 0, "a remote cache or executor is not being used",
     "The server is down, slow, full, refusing or corrupt. The build goes on here with the same result.\n"
     "`tenon doctor` tests the connection. A cache that only the manifest names is not used either, since\n"
     "it could choose your outputs. To agree, name it with `--remote-cache`, in TENON_REMOTE_CACHE, or\n"
     "as `cache` under [remote] in ~/.config/tenon/config.toml."},
    {"ENV0008", 2, "a folder is not Tenon's",
     "Tenon deletes and overwrites files in out/ and in its cache, so it takes only a folder that is new,\n"
     "empty or its own, and one out/ serves one project. Nothing in the folder was changed. Move it away,\n"
     "or name another: with `--out DIR` or TENON_OUT_DIR for out/, and with TENON_CACHE_DIR for the cache."},
    {"ENV0009", 0, "a shared library of unknown origin lies beside the programs",
     "A program can load it, although the manifest does not make it. No record shows that Tenon made the\n"
     "file, so neither a build nor `clean` removes it. Remove it yourself, unless you put it there."},
    {"ENV0010", 1, "the remote cache did not take every result",
     "With `--remote-require-upload`, a build fails if the cache refuses an upload or cannot be reached.\n"
     "The outputs are built all the same, and the warning before the error has the server's answer."},
    {"ICE0001", 101, "a fault in Tenon", "Tenon met a state that it should never reach. Please report it."},
    {"LNK0001", 1, "a symbol is undefined",
     "Code uses a function or a variable that nothing in the link defines. Add its source to `sources`,\n"
     "or name the library that has it in `libs`, `archives`, `dylibs` or `pkgConfig`. Shared libraries\n"
     "and plugins are checked too, and a bound function that nothing defines gets a warning; `--skip-\n"
     "link-check` turns both off."},
    {"LNK0002", 1, "a library is not found",
     "A name in `libs` is looked for in the toolchain and, in a build for this machine, in the system's\n"
     "folders. For another target, build the library from source or name a prebuilt one in `archives` or\n"
     "`dylibs`."},
    {"LNK0003", 1, "a symbol is defined twice",
     "Every object of every package is linked, so two definitions of one symbol are an error. Wrap\n"
     "shared code in one package that the others depend on, or make one definition static."},
    {"LNK0004", 1, "a prebuilt library does not suit this build",
     "A prebuilt library serves one architecture, one system and one C++ library. Name each in the layer\n"
     "of its own target, such as [native.x86_64-windows-gnu]. On Windows it must have the GNU ABI, not\n"
     "MSVC's. One that goes into a static library may not be a thin archive."},
    {"LNK0005", 1, "a static library would be in two shared ones",
     "A shared library holds the objects of every static library that it uses. With two copies, a process\n"
     "would have two sets of the library's variables. Give the static library `shared = true`. Or let only\n"
     "one shared library use it, and let the other use that one. Note that a library without `uses` uses\n"
     "its package's [native] and every dependency."},
    {"MOD0001", 1, "no unit provides a module",
     "A module comes from a source that has `export module NAME;`, or `module NAME:PART;` for a partition.\n"
     "That source must be in the `sources` of the importer's table, or of a library that the table uses."},
    {"MOD0002", 1, "two units provide one module",
     "A module has one interface, and a partition one unit. A unit cannot import two modules of the same\n"
     "name, even through others."},
    {"MOD0003", 1, "a module may not be imported here",
     "A table may import the modules of the libraries whose headers it may include: those that it uses, and\n"
     "those that they make public. This one belongs to another library."},
    {"MOD0004", 1, "modules import each other",
     "An interface cannot import itself, directly or through others. An implementation unit may import\n"
     "anything. A chain of imports may be 2,000 modules long."},
    {"MOD0005", 1, "the host's compiler cannot build this module",
     "Modules need gcc 14, or clang 17 with its clang-scan-deps. `import std` needs the libstdc++ of gcc "
     "15,\n"
     "or libc++ 18. The bundled compiler has all of this."},
    {"MOD0006", 1, "a header is imported",
     "Tenon builds named modules, and no header units such as `import <vector>;`. Use #include."},
    {"MOD0007", 1, "units that use modules were not checked",
     "clang-tidy can read only the interfaces that the very same version of clang compiled. So `tenon "
     "check`\n"
     "leaves out each unit that provides or imports a module."},
    {"PKG0001", 1, "the manifest or the lock is not valid TOML",
     "tenon.toml and tenon.lock are TOML 1.0 in UTF-8. An inline table { ... } stays on one line and has\n"
     "no trailing comma."},
    {"PKG0002", 1, "a value is missing or malformed",
     "A key has the wrong type or an impossible value, a pattern matches nothing, a path leaves its package\n"
     "or tree, or an @name is no tree under [native.vendor]."},
    {"PKG0003", 1, "unknown key or table",
     "The manifest has a key that Tenon does not know, or knows only elsewhere. It is an error, because a\n"
     "misspelt key would otherwise change the build in silence."},
    {"PKG0004", 1, "a dependency is not where the manifest says",
     "The source of a dependency holds no tenon.toml, or one whose [package] has another name. Or a\n"
     "fetched package names a file of this machine, which only your own manifests may do."},
    {"PKG0005", 1, "one package name has two sources",
     "A build holds one package of each name. Make every manifest name the same source, or choose one\n"
     "under [override] in the root's manifest."},
    {"PKG0006", 1, "the repository lacks the revision",
     "The repository was reached, but has no such tag, branch or commit."},
    {"PKG0007", 1, "a source cannot be fetched",
     "Its server cannot be reached, refuses, stalls or sends something else; or the build is `--offline`\n"
     "and the cache lacks it. `tenon fetch` fills the cache, and `--distdir` takes archives from a\n"
     "folder."},
    {"PKG0008", 1, "content differs from its hash or from the lock",
     "An archive does not have the SHA-256 that `hash` gives, a commit does not hold what tenon.lock\n"
     "says, or a locked commit is gone. Nothing of it was used. Change `hash`, or run `tenon update\n"
     "NAME`, only if you trust the new content. If the error names an archive in the distdir, the lock is\n"
     "right: replace or remove that archive."},
    {"PKG0009", 1, "the lock is from a newer Tenon",
     "tenon.lock has a format that this Tenon does not know. It was left untouched. Upgrade Tenon."},
    {"PKG0010", 1, "packages, libraries or features form a cycle",
     "None of them can need itself, however indirectly. Move what two packages or libraries both need into\n"
     "a third. [build-dependencies] count, and [dev-dependencies] do not."},
    {"PKG0011", 1, "the lock would have to change",
     "Under `--locked`, tenon.lock must hold every git source that the build reads, and none that the\n"
     "manifests no longer name. Run `tenon fetch` without `--locked`, and commit the lock."},
    {"PKG0012", 1, "a dependency's build script is not trusted",
     "A script can read your environment and name files of this machine, so a dependency's runs only if\n"
     "the root's manifest lists the package in `build-scripts` under [trust]. Nothing of it has run."},
    {"PKG0013", 1, "a source is unsafe or unreadable",
     "Tenon unpacks tar (plain, gzip, xz, bzip2, zstd) and zip. The entries of an archive or a commit\n"
     "are files, folders and links that stay inside the tree. One with any other entry, or with a Git\n"
     "LFS pointer in place of a file, is refused whole."},
    {"PKG0014", 1, "a patch does not apply",
     "A patch is a unified diff, as `git diff` or `diff -ru` writes it. Its hunks may have moved, but\n"
     "their context must match exactly."},
    {"PKG0015", 0, "an override has no effect",
     "[override] names a package that nothing depends on. Check its spelling, or remove it."},
    {"PKG0016", 0, "a folder to search does not exist",
     "`include`, `privateInclude` or a flag such as -I or -L names a folder that is not there, so a header\n"
     "or library of another folder may be taken in place of the one that was meant. Check its spelling,\n"
     "make the folder, or remove the entry."},
    {"PKG0017", 1, "a member of the workspace is missing or ambiguous",
     "Each entry of `members` must lead to at least one folder with a tenon.toml, below the top and not\n"
     "through a link. No folder may be listed twice, and no two members may share a name. A dependency\n"
     "with `workspace = true` needs an entry under [workspace.dependencies] in the top manifest."},
    {"PKG0018", 1, "a member has a setting of the whole workspace",
     "A workspace is one build, so [profile], [toolchain], [override], [trust], [remote] and [workspace]\n"
     "belong in its top manifest."},
    {"PKG0019", 0, "a member has a lock of its own",
     "A workspace has one tenon.lock, at its top, so that every member gets the same commits. Tenon does\n"
     "not read or change a lock in a member's folder. Delete that file."},
    {"PKG0020", 1, "there is no such feature",
     "A package's features are the keys of its [features], and its optional dependencies. A layer, a\n"
     "feature's list, a dependency's `features` or --features names another."},
    {"PKG0021", 1, "there is no such library or program",
     "`uses` takes a library of the same package, a dependency, or DEPENDENCY:LIBRARY. \"@bin/\" takes a\n"
     "[bin] of the same package, or PACKAGE:NAME."},
    {"PKG0022", 1, "two outputs have one name",
     "The programs, shared libraries and published files of all members lie in one folder, and installed\n"
     "headers in another. Rename one of the two. Tests and benches of different members may share a name."},
    {"PKG0023", 1, "the keys for a CMake or Meson project do not add up",
     "`options`, `uses`, `system` and `targets` are for a dependency that CMake or Meson builds. It is built "
     "once\n"
     "for all who name it, so they must agree on its options, and `uses` must name their other "
     "dependencies."},
    {"RES0016", 1, "a bound module also exists as a source",
     "A module comes from `bindings` or from a file, never from both, and no two bindings of a build\n"
     "give one file. Remove one, or change `module`."},
    {"TST0001", 1, "a test or bench failed",
     "The program ended with a status other than 0, by a signal, or after its `timeout`. It ran in a fresh\n"
     "folder that holds its `data`, with no network, no home and only the variables of `env`.\n"
     "What it left in that folder is kept in out/, until the test passes."},
    {"TST0002", 1, "there is no test to run",
     "A run that tests nothing must not pass for one that did. Add a [test.NAME], or change -p, --tag or\n"
     "--skip-tag. A shard may be empty."},
    {"TST0003", 1, "a test is flaky",
     "The test failed, and then passed on one of its `retries`. That counts as a pass, but is not cached.\n"
     "`tenon test NAME --repeat 100` runs the test without retries until it fails, and keeps its files."},
    {"TST0004", 1, "a test was interrupted",
     "The test was running when Tenon got SIGINT, SIGTERM or SIGHUP, as it does when CI cancels a job. What\n"
     "the test had printed is shown. Text that its C library was still holding in a buffer is lost."},
    {"TST0005", 1, "a test's script cannot be started",
     "A `command` that starts with a script runs under the program that the script's `#!` line names, or\n"
     "under /bin/sh if there is no such line. After `#!/usr/bin/env`, Tenon looks for the name on your "
     "PATH."},
};

}  // namespace

std::span<const Code> codes() { return table; }

const Code* find_code(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Code::name);
  return found == std::end(table) ? nullptr : found;
}

}  // namespace base
