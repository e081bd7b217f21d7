# Makes the runtimes that a package brings, so that a user's first build does not wait for them.

# make_runtimes: has the built Tenon link a program of each kind, for the default glibc and for this machine's,
# and keeps what it made where an installed Tenon looks first.
make_runtimes() (
  local libexec=$build_dir/libexec/tenon project glibc
  project=$(mktemp -d)
  trap 'rm -rf "$project"' EXIT
  cd "$project" || exit
  echo 'int main(void) { return 0; }' | tee main.c >main.cc
  cat >tenon.toml <<'END'
[package]
name = "runtimes"

[bin.c]
sources = ["main.c"]

[bin.cxx]
sources = ["main.cc"]

[bin.unwind]
sources = ["main.c"]
libs = ["unwind"]
END
  glibc=$(getconf GNU_LIBC_VERSION)
  say "Making the runtimes"
  rm -rf "$libexec/runtimes"
  TENON_CACHE_DIR=$dev_dir/test-cache "$build_dir/bin/tenon" build \
    --target x86_64-linux-gnu --target "x86_64-linux-gnu.${glibc#* }"
  mkdir "$libexec/runtimes"
  cp --recursive --dereference --no-preserve=mode out/runtime "$libexec/runtimes/$(<"$libexec/toolchain/identity")"
)
