"""The projects that are timed. Each has both Tenon's manifests and an equivalent build.ninja.

The Ninja side does what CMake would have it do: a depfile for each unit, and an archive for each
package, which is linked whole as Tenon does.
"""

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
  command = $$LAUNCHER $$CC -std=gnu17 $flags -MD -MT $out -MF $out.d -o $out -c $in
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


def object_of(source: str) -> str:
    return f"out/obj/{source}.o"


def build_ninja(
    flags: str, libraries: dict[str, list[str]], programs: dict[str, str], libs: dict[str, str]
) -> bytes:
    """`libraries` maps names to sources; `programs` maps names to a source, and each links every library."""
    lines = [NINJA_RULES, f"flags = {flags}"]
    for name, sources in libraries.items():
        lines += [f"build {object_of(source)}: compile {source}" for source in sources]
        lines.append(f"build out/lib{name}.a: archive {' '.join(map(object_of, sources))}")
    archives = " ".join(f"out/lib{name}.a" for name in libraries)
    for name, source in programs.items():
        lines.append(f"build {object_of(source)}: compile {source}")
        lines.append(f"build out/{name}: link {object_of(source)} {archives}\n  libs = {libs.get(name, '')}")
    return "\n".join([*lines, ""]).encode()


def unit_path(index: int) -> str:
    return f"packages/p{index // UNITS_PER_PACKAGE}/src/u{index}.c"


def unit_text(value: int) -> bytes:
    """Each unit adds its value to a total that the program prints, so a lost or stale one shows."""
    line = f"extern long total; __attribute__((constructor)) static void add(void) {{ total += {value}; }}\n"
    return line.encode()


def unit_value(index: int) -> int:
    return index + 1


def package_count(units: int) -> int:
    return -(-units // UNITS_PER_PACKAGE)


def one_line_units(units: int) -> Workspace:
    """A root with one program, and path dependencies that hold the units."""
    sources = {unit_path(index): unit_text(unit_value(index)) for index in range(units)}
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
    )


def lua(archives: Path) -> Workspace:
    """examples/lua. Tenon starts from the archive, which it verifies and unpacks; Ninja from the sources."""
    subprocess.run([ROOT / "scripts/fetch-corpus", archives], stdout=subprocess.DEVNULL, check=True)
    manifest = (ROOT / "examples/lua/tenon.toml").read_text()
    url = tomllib.loads(manifest)["native"]["vendor"]["lua"]["url"]
    archive = next(archives.glob("lua5.4_*"))

    sources = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            if name.match("*/src/*.[ch]") and (content := tar.extractfile(member)) is not None:
                sources[f"src/{name.name}"] = content.read()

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
