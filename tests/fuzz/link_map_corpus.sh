#!/usr/bin/env bash
# Usage: link_map_corpus.sh FOLDER TOOLCHAIN
# Fills the folder with first inputs for the fuzzer: one small link by each linker.
set -euo pipefail
corpus=$(realpath "$1")
PATH=$(realpath "$2")/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
echo 'namespace space { int twice(int i) { static int n = 1; return i * ++n; } }' >b.cc
echo 'namespace space { int twice(int); } extern "C" int start() { return space::twice("text"[1]); }' >a.cc

# sample NAME TARGET LINKER...
sample() {
  zig clang --no-default-config -target "$2" -fno-exceptions -c a.cc b.cc
  rm -f libb.a
  zig ar qcsD libb.a b.o
  : >1.map
  "${@:3}" -o app.exe a.o libb.a
  for part in app.exe 0.map 1.map libb.a; do
    cat "$part"
    printf '\n-=-=\n'
  done >"$corpus/$1"
  printf 'a.o\n-=-=\nlibb.a' >>"$corpus/$1"
}

for linker in bfd gold lld; do
  sample "$linker" x86_64-linux-gnu "ld.$linker" -Map=0.map --no-demangle -e start
done
sample windows x86_64-windows-gnu ld.lld -m i386pep -Xlink=-map:0.map -Xlink=-lldmap:1.map --no-demangle -e start
sample macos aarch64-macos ld64.lld -arch arm64 -platform_version macos 13.0 13.0 -map 0.map -e _start
sample wasm wasm32-wasi wasm-ld -Map=0.map --no-demangle -e start
