"""The projects that are timed. Each has both Tenon's manifests and an equivalent build.ninja.

The Ninja side does what CMake would have it do: a depfile for each unit, and an archive for each
package, which is linked whole as Tenon does.
"""

import dataclasses
import shutil
import subprocess
import tarfile
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[1]
UNITS_PER_PACKAGE = 100

# What Tenon's built-in profiles pass to the compiler.
PROFILE_FLAGS = {"debug": "-O0 -g", "release": "-O2 -g -DNDEBUG"}

# CC and LAUNCHER come from the environment, where Tenon also finds CC.
NINJA_RULES = """\
builddir = out

rule compile
  command = $$LAUNCHER $$CC $flags -MD -MT $out -MF $out.d -o $out -c $in
  depfile = $out.d
  deps = gcc
  description = compile $in

rule archive
  command = rm -f $out && ar qcsD $out $in
  description = archive $out

rule link
  command = $$CC -o $out -Wl,--whole-archive $in -Wl,--no-whole-archive $libs
  description = link $out
"""


@dataclass(frozen=True)
class Workspace:
    """A project's files, and a way to tell that it was built right."""

    profile: str
    tenon_files: dict[str, bytes]
    ninja_files: dict[str, bytes]
    compiles: int
    program: str
    arguments: list[str]
    output: str
    units_per_package: int = UNITS_PER_PACKAGE

    def with_flag(self, flag: str) -> "Workspace":
        profile = f'\n[profile.{self.profile}]\nflags = ["{flag}"]\n'.encode()
        rules = self.ninja_files["build.ninja"].replace(b"\nflags = ", f"\nflags = {flag} ".encode())
        return dataclasses.replace(
            self,
            tenon_files=self.tenon_files | {"tenon.toml": self.tenon_files["tenon.toml"] + profile},
            ninja_files=self.ninja_files | {"build.ninja": rules},
        )


def object_of(source: str) -> str:
    return f"out/obj/{source}.o"


def build_ninja(
    flags: str, libraries: dict[str, list[str]], programs: dict[str, str], libs: dict[str, str]
) -> bytes:
    """`libraries` maps names to sources; `programs` maps names to a source, and each links every library."""
    standard = "gnu++17" if any(source.endswith((".cc", ".cpp")) for source in programs.values()) else "gnu17"
    lines = [NINJA_RULES, f"flags = -std={standard} {flags}"]
    for name, sources in libraries.items():
        lines += [f"build {object_of(source)}: compile {source}" for source in sources]
        lines.append(f"build out/lib{name}.a: archive {' '.join(map(object_of, sources))}")
    archives = " ".join(f"out/lib{name}.a" for name in libraries)
    for name, source in programs.items():
        lines.append(f"build {object_of(source)}: compile {source}")
        lines.append(f"build out/{name}: link {object_of(source)} {archives}\n  libs = {libs.get(name, '')}")
    return "\n".join([*lines, ""]).encode()


def unit_path(index: int, per_package: int = UNITS_PER_PACKAGE) -> str:
    return f"packages/p{index // per_package}/src/u{index}.c"


def unit_text(value: int) -> bytes:
    """Each unit adds its value to a total that the program prints, so a lost or stale one shows."""
    line = f"extern long total; __attribute__((constructor)) static void add(void) {{ total += {value}; }}\n"
    return line.encode()


def unit_value(index: int) -> int:
    return index + 1


def one_line_units(units: int, per_package: int = UNITS_PER_PACKAGE) -> Workspace:
    """A root with one program, and path dependencies that hold the units."""
    sources = {unit_path(index, per_package): unit_text(unit_value(index)) for index in range(units)}
    packages: dict[str, list[str]] = {}
    for path in sources:
        packages.setdefault(PurePosixPath(path).parts[1], []).append(path)
    sources["main.c"] = b'#include <stdio.h>\nlong total;\nint main(void) { printf("%ld\\n", total); }\n'

    dependencies = "".join(f'{name} = {{ path = "packages/{name}" }}\n' for name in packages)
    manifests = {
        "tenon.toml": f'[package]\nname = "app"\n\n[dependencies]\n{dependencies}\n'
        '[bin.app]\nsources = ["main.c"]\n'
    }
    for name in packages:
        manifests[f"packages/{name}/tenon.toml"] = (
            f'[package]\nname = "{name}"\n\n[native]\nsources = ["src/*.c"]\n'
        )

    ninja = build_ninja(PROFILE_FLAGS["debug"], packages, {"app": "main.c"}, {})
    return Workspace(
        profile="debug",
        tenon_files=sources | {path: text.encode() for path, text in manifests.items()},
        ninja_files=sources | {"build.ninja": ninja},
        compiles=len(sources),
        program="app",
        arguments=[],
        output=f"{sum(map(unit_value, range(units)))}\n",
        units_per_package=per_package,
    )


def packages_with_headers(packages: int, per_package: int, *, chained: bool) -> Workspace:
    """Each has an include folder. If they are chained, each also depends on the one before it."""
    plain = one_line_units(packages * per_package, per_package)
    headers = {f"packages/p{index}/include/p{index}.h": b"extern long total;\n" for index in range(packages)}
    files = plain.tenon_files | headers
    ninja = plain.ninja_files["build.ninja"].decode().splitlines()
    for index in range(packages):
        files[f"packages/p{index}/tenon.toml"] += b'include = ["include"]\n'
        if chained and index > 0:
            earlier = f'[dependencies]\np{index - 1} = {{ path = "../p{index - 1}", public = true }}\n'
            files[f"packages/p{index}/tenon.toml"] += earlier.encode()
    for number, line in enumerate(ninja):
        if line.startswith("build out/obj/packages/"):
            index = int(line.split("/")[3].removeprefix("p"))
            seen = range(index, -1, -1) if chained else [index]
            ninja[number] += "\n  flags = $flags" + "".join(f" -Ipackages/p{each}/include" for each in seen)
    ninja_files = plain.ninja_files | headers | {"build.ninja": "\n".join([*ninja, ""]).encode()}
    return dataclasses.replace(plain, tenon_files=files, ninja_files=ninja_files)


def assembly_units(units: int) -> Workspace:
    """The same for Tenon alone, in assembly, which is built in a third of the time."""
    plain = one_line_units(units)
    files = {path: text.replace(b"src/*.c", b"src/*.s") for path, text in plain.tenon_files.items()}
    for index in range(units):
        del files[unit_path(index)]
        files[unit_path(index).removesuffix(".c") + ".s"] = (
            f"add: addq ${unit_value(index)}, total(%rip); ret; .section .init_array; .quad add\n"
            ".section .note.GNU-stack\n"
        ).encode()
    return dataclasses.replace(plain, tenon_files=files, ninja_files={})


def source_archive(archives: Path, pattern: str) -> tuple[Path, dict[str, bytes]]:
    """The archive, and its files by their paths below its one folder."""
    subprocess.run([ROOT / "scripts/fetch-corpus", archives], stdout=subprocess.DEVNULL, check=True)
    archive = next(archives.glob(pattern))
    with tarfile.open(archive) as tar:
        contents = ((member.name.partition("/")[2], tar.extractfile(member)) for member in tar)
        return archive, {name: content.read() for name, content in contents if content is not None}


def lua(archives: Path) -> Workspace:
    """examples/lua. Tenon starts from the archive, which it verifies and unpacks; Ninja from the sources."""
    manifest = (ROOT / "examples/lua/tenon.toml").read_text()
    url = tomllib.loads(manifest)["native"]["vendor"]["lua"]["url"]
    archive, sources = source_archive(archives, "lua5.4_*")

    programs = {"lua": "src/lua.c", "luac": "src/luac.c"}
    library = sorted(name for name in sources if name.endswith(".c") and name not in programs.values())
    flags = f"{PROFILE_FLAGS['release']} -DLUA_USE_LINUX -Isrc"
    ninja = build_ninja(flags, {"lua": library}, programs, {"lua": "-Wl,-E -lm -ldl", "luac": "-lm -ldl"})
    return Workspace(
        profile="release",
        tenon_files={
            "tenon.toml": manifest.replace(f'url = "{url}"', f'path = "{archive.name}"').encode(),
            archive.name: archive.read_bytes(),
        },
        ninja_files=sources | {"build.ninja": ninja},
        compiles=len(library) + len(programs),
        program="lua",
        arguments=["-e", "print(_VERSION, 6 * 7)"],
        output="Lua 5.4\t42\n",
    )


def googletest(archives: Path, pch: bool = False) -> Workspace:
    """GoogleTest and GoogleMock, a unit for each source. Only Tenon gets the precompiled header."""
    _, sources = source_archive(archives, "googletest_*")
    library = sorted(
        name
        for name in sources
        if PurePosixPath(name).match("*/src/*.cc") and not name.endswith(("-all.cc", "_main.cc"))
    )
    sources["main.cc"] = (
        b"#include <gtest/gtest.h>\nint main() { std::puts(testing::PrintToString(6 * 7).c_str()); }\n"
    )
    folders = ["googletest/include", "googletest", "googlemock/include"]
    manifest = (
        f'[package]\nname = "app"\n\n[bin.app]\nsources = ["main.cc"]\n\n'
        f"[native]\nsources = {library}\ninclude = {folders}\n"
    )
    if pch:
        manifest += 'pch = "common.h"\n'
        sources["common.h"] = b"#include <gtest/gtest.h>\n"
    flags = " ".join([PROFILE_FLAGS["debug"], *(f"-I{folder}" for folder in folders)])
    ninja = build_ninja(flags, {"gtest": library}, {"app": "main.cc"}, {"app": "-lstdc++ -lm"})
    return Workspace(
        profile="debug",
        tenon_files=sources | {"tenon.toml": manifest.encode()},
        ninja_files=sources | {"build.ninja": ninja},
        compiles=len(library) + 1,
        program="app",
        arguments=[],
        output="42\n",
    )


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Leaves alone the files that are already right, so that an earlier build stays up to date."""
    for name, content in files.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def remove_tree(folder: Path) -> None:
    if folder.exists():
        # Tenon's cache holds read-only folders.
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
        shutil.rmtree(folder)
