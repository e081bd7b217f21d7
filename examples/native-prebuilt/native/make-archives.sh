#!/usr/bin/env bash
# Usage: native/make-archives.sh [TRIPLE...]
# Makes native/lib/TRIPLE/libadler.a for the targets named, or for all that the manifest lists.
# It uses the zig of the `tenon` on the PATH, so the bytes are the same on every machine.
set -euo pipefail

toolchain=${TENON_TOOLCHAIN_DIR:-}
if [[ -z $toolchain ]]; then
  tenon=$(command -v tenon) || {
    echo "make-archives.sh: put tenon on the PATH, or set TENON_TOOLCHAIN_DIR" >&2
    exit 2
  }
  toolchain=$(dirname "$(realpath "$tenon")")/../libexec/tenon/toolchain
fi
zig=$(realpath -e "$toolchain")/bin/zig

cd "$(dirname "$0")"
targets=("$@")
((${#targets[@]})) || mapfile -t targets < <(sed -nE 's/^\[native\.(.+)\]$/\1/p' ../tenon.toml)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export ZIG_GLOBAL_CACHE_DIR=$scratch ZIG_LOCAL_CACHE_DIR=$scratch

for target in "${targets[@]}"; do
  archive=lib/$target/libadler.a
  # Debug information would name this folder.
  "$zig" cc -target "$target" -O2 -g0 -fPIC -Iinclude -c src/adler.c -o "$scratch/adler.o"
  mkdir -p "lib/$target"
  rm -f "$archive"
  "$zig" ar qcsD "$archive" "$scratch/adler.o"
  echo "native/$archive"
done
