# Installs the zig toolchain: one tree, the same bytes on every machine, named by its `identity` file.

# Tenon's code has the version of LLVM. The builds below must be those of that release.
llvm_minor=$(sed -n 's/.* llvm_version = "\(.*\)";/\1/p' "$root/actions/toolchain/llvm.h")
llvm_major=${llvm_minor%.*}
llvm_release=$llvm_minor.8

toolchain_builds=(
  zig_impl_linux-64=0.15.2=h79395d0_15
  "lld=$llvm_release=hef48ded_1"
  "llvm-tools-$llvm_major=$llvm_release=h3b15d91_1"
  "libllvm$llvm_major=$llvm_release=hf7376ad_1"
  "libclang-cpp$llvm_minor=$llvm_release=default_h99862b1_16"
  "libclang13=$llvm_release=default_h746c552_14"
  "compiler-rt_linux-64=$llvm_release=hffcefe0_1"
  "compiler-rt=$llvm_release=hb700be7_1"
  "clang-tools=$llvm_release=default_h57a47db_14"
  "libcxx-headers=$llvm_release=h707e725_3"
  "llvm-openmp=$llvm_release=h4922eb0_3"
  libgcc=16.2.0=ha9f2e26_7
  libstdcxx=16.2.0=h934c35e_7
  libzlib=1.3.2=h25fd6f3_3
  zstd=1.5.7=hb78ec9c_7
  libxml2-16=2.15.4=hbdfff7e_1
  libiconv=1.18=h0cb94f2_3
)

# The programs kept from llvm-tools.
toolchain_llvm_tools=(cov nm objcopy objdump profdata symbolizer)

# Raise this when `finish_toolchain` changes what it makes, so that older trees are not reused.
toolchain_revision=2

# Prints the SHA-256 over the tree's sorted paths, link targets, executable bits and contents.
tree_identity() (
  cd "$1" || exit
  export LC_ALL=C
  {
    find . -mindepth 1 ! -path ./identity \( \
      -type d -printf '%P\tfolder\0' -o \
      -type l -printf '%P\tlink\t%l\0' -o \
      -perm -u+x -printf '%P\tprogram\0' -o \
      -printf '%P\tfile\0' \) | sort --zero-terminated
    find . -type f ! -path ./identity -print0 | sort --zero-terminated | xargs --null sha256sum --zero
  } | sha256sum | cut -d' ' -f1
)

# prune_package PREFIX NAME FILE...: removes the package's files, as the installer recorded them, but for those named.
prune_package() {
  perl -e '
    my ($prefix, $name, @kept) = @ARGV;
    my %keep = map { $_ => 1 } @kept;
    chdir $prefix or die "$prefix: $!\n";
    -e or die "$name has no $_\n" for @kept;
    my ($record) = glob "conda-meta/$name-[0-9]*.json";
    open my $in, "<", $record or die "no record of $name: $!\n";
    my ($files) = do { local $/; <$in> } =~ /"files":\s*\[(.*?)\]/s or die "$record lists no files\n";
    $keep{$_} or unlink or die "$_: $!\n" for $files =~ /"([^"]+)"/g;
  ' "$@"
}

# Removes what serves no target of Tenon's and no build: test data, static libraries, copies and symbols.
slim_toolchain() (
  cd "$1" || exit
  rm -rf doc etc include share/{info,locale} lib/cmake lib/*.a lib/*.json lib/lib{itm,quadmath}.so* lib/zig/docs lib/zig/init lib/zig/build-web lib/zig/libtsan \
    lib/zig/libc/{free,net}bsd lib/zig/libc/include/*-{free,net}bsd* lib/zig/libc/mingw/lib{32,arm32} \
    lib/zig/libc/include/{arc,csky,hexagon,loongarch*,m68k,mips*,powerpc*,s390x,sparc,xtensa}-linux-*
  local name
  for name in ld.lld ld64.lld lld-link wasm-ld; do ln --symbolic --force lld "bin/$name"; done
  # The toolchain's own objcopy gives the same bytes on every machine. It loads some of these files, so each
  # is written anew.
  local file
  for file in lib/lib{LLVM,clang,clang-cpp,stdc++,gcc_s}.so.* bin/lld lib/clang/*/lib/linux/*.{a,so}; do
    [[ ! -L $file ]] || continue
    "bin/llvm-objcopy-$llvm_major" "$([[ $file == lib/clang/* ]] && echo --strip-debug || echo --strip-all)" \
      "$file" "$file.stripped"
    mv --force "$file.stripped" "$file"
  done
)

# finish_toolchain PREFIX: removes all that depends on where, how and by whom PREFIX was installed.
finish_toolchain() {
  local prefix=$1
  local tools=("${toolchain_llvm_tools[@]/#/bin/llvm-}")
  prune_package "$prefix" "llvm-tools-$llvm_major" "${tools[@]/%/-$llvm_major}"
  prune_package "$prefix" clang-tools "bin/clang-scan-deps-$llvm_major"
  prune_package "$prefix" llvm-openmp include/omp.h lib/libomp.so
  # OpenMP gets a folder of its own, so that a build can search it without finding the compiler's libraries.
  mkdir -p "$prefix/lib/openmp/include"
  mv "$prefix/include/omp.h" "$prefix/lib/openmp/include/"
  mv "$prefix/lib/libomp.so" "$prefix/lib/openmp/"
  rm -r "$prefix/conda-meta" "$prefix/lib/pkgconfig"
  slim_toolchain "$prefix"
  find "$prefix" -depth -type d -empty -delete
  # libxml2, which every tool loads, holds the prefix in its default catalog's URL.
  perl -0777 -pi -e 's{file://[^\0]*/etc/xml/catalog}{pack "a".length($&), "file:///etc/xml/catalog"}ge' \
    "$prefix"/lib/libxml2.so.16.*
  if grep --recursive --files-with-matches --fixed-strings "$prefix" "$prefix" >&2; then
    die "the files above still hold the install prefix, so the toolchain would differ between machines"
  fi
  ln -s x86_64-conda-linux-gnu-zig "$prefix/bin/zig"

  tree_identity "$prefix" >"$prefix/identity"
  # Folders stay writable for their owner, so that `rm -r` works.
  chmod -R a=rX "$prefix"
  find "$prefix" -type d -exec chmod u+w {} +
}

# Installs the toolchain if need be, and links it where build/bin/tenon looks for it.
# Sets `toolchain` to `zig`, or to `host` if this machine cannot have it.
set_up_toolchain() {
  local recipe dir link=$build_dir/libexec/tenon/toolchain obstacle=
  recipe=$(sha256sum <<<"$toolchain_revision ${toolchain_builds[*]} ${toolchain_llvm_tools[*]}")
  dir=$dev_dir/toolchain-${recipe:0:12}

  if [[ $(uname -sm) != 'Linux x86_64' ]]; then
    obstacle="its builds are for x86-64 Linux"
  elif [[ ! -d $dir ]] && ! find_conda_installer >/dev/null; then
    obstacle="it needs micromamba, mamba or conda, and none is on PATH"
  fi
  if [[ -n $obstacle ]]; then
    warn "not installing the zig toolchain: $obstacle. Going on with --toolchain host."
    rm -f "$link"
    toolchain=host
    return
  fi

  conda_install_once "$dir" finish_toolchain "${toolchain_builds[@]}"
  mkdir -p "${link%/*}"
  [[ $(readlink "$link") == "$dir" ]] || ln --symbolic --force --no-target-directory "$dir" "$link"
  toolchain=zig
}
