# Configures and builds Tenon in build/, and runs its test programs.

# configure_build ON|OFF: with or without the tests.
configure_build() {
  local werror=OFF pch=ON log
  if in_ci; then werror=ON; fi
  # Under a sanitizer, units differ too much in their flags to share a precompiled header.
  if [[ ${TENON_SANITIZE:-} ]]; then pch=OFF; fi
  local options=(-DTENON_TESTS="$1" -DTENON_WERROR="$werror" -DTENON_PCH="$pch" -DTENON_SANITIZE="${TENON_SANITIZE:-}")

  # The settings go in the launcher, so that a plain `ninja -C build` has them too. With paths
  # relative and the working folder unhashed, a clone in another folder hits the same entries.
  if command -v ccache >/dev/null; then
    local launcher="env;CCACHE_DIR=$dev_dir/ccache;CCACHE_BASEDIR=$root;CCACHE_NOHASHDIR=1;ccache"
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER="$launcher")
  fi

  if ! log=$(cmake -S "$root" -B "$build_dir" -G Ninja "${options[@]}"); then
    printf '%s\n' "$log" >&2
    die "CMake could not configure $build_dir"
  fi
}

# build_target NAME
build_target() {
  say "Building $1"
  cmake --build "$build_dir" --parallel "$jobs" --target "$1"
}

# run_in_shards COUNT PROGRAM [GOOGLETEST_OPTION...]: splits a program's tests among COUNT processes.
run_in_shards() {
  seq 0 $(($1 - 1)) | xargs -P "$jobs" -I{} env GTEST_TOTAL_SHARDS="$1" GTEST_SHARD_INDEX={} "$2" --gtest_brief=1 "${@:3}"
}
