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
toolchain_revision=1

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

# Removes the files of llvm-tools, as the installer recorded them, but for the programs that we keep.
prune_llvm_tools() {
  perl -e '
    my ($prefix, $major, @tools) = @ARGV;
    my %keep = map { ("bin/llvm-$_-$major" => 1) } @tools;
    chdir $prefix or die "$prefix: $!\n";
    -x or die "llvm-tools-$major has no $_\n" for keys %keep;
    my ($record) = glob "conda-meta/llvm-tools-$major-*.json";
    open my $in, "<", $record or die "no record of llvm-tools-$major: $!\n";
    my ($files) = do { local $/; <$in> } =~ /"files":\s*\[(.*?)\]/s or die "$record lists no files\n";
    $keep{$_} or unlink or die "$_: $!\n" for $files =~ /"([^"]+)"/g;
  ' "$1" "$llvm_major" "${toolchain_llvm_tools[@]}"
}

# finish_toolchain PREFIX: removes all that depends on where, how and by whom PREFIX was installed.
finish_toolchain() {
  local prefix=$1
  prune_llvm_tools "$prefix"
  rm -r "$prefix/conda-meta" "$prefix/lib/pkgconfig"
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
