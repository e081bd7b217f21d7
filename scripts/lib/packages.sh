# The Debian packages that each job needs, and their installation.

build_packages=(
  ccache
  cmake
  g++
  libarchive-dev
  libboost-filesystem1.81-dev
  libboost1.81-dev
  libclang-19-dev
  libcli11-dev
  libcurl4-openssl-dev
  libfmt-dev
  libgit2-dev
  libgrpc++-dev
  libprotobuf-dev
  libpugixml-dev
  libssl-dev
  libtomlplusplus-dev
  libxxhash-dev
  ninja-build
  nlohmann-json3-dev
  node-spdx-exceptions
  node-spdx-license-ids
  pkgconf
  protobuf-compiler
)

# To compile the tests.
test_library_packages=(
  libgmock-dev
  libgtest-dev
)

# Programs that the tests run, and libraries that they link.
test_tool_packages=(
  autoconf
  bazel-bootstrap
  bazel-bootstrap-source
  bzip2
  catch2
  chromium
  clang-19
  clang-tidy-19
  clang-tools-19
  clangd-19
  doctest-dev
  faketime
  fish
  fp-compiler
  g++-aarch64-linux-gnu
  g++-mingw-w64-x86-64-win32
  gcc-arm-none-eabi
  gdb
  graphviz
  git
  libc6-arm64-cross
  libc6-armhf-cross
  libc6-riscv64-cross
  libgl-dev
  libgl1-mesa-dri
  libnewlib-arm-none-eabi
  libx11-dev
  libxcursor-dev
  libxi-dev
  libxinerama-dev
  libxml2-utils
  libxrandr-dev
  locales
  make
  man-db
  meson
  mold
  nasm
  nodejs
  nginx
  openssh-client
  openssh-server
  openssl
  patch
  ldc
  libkissfft-dev
  liblua5.4-dev
  libsqlite3-dev
  python3
  python3-grpcio
  python3-jsonschema
  python3-protobuf
  qemu-system-arm
  qemu-system-misc
  qemu-user
  strace
  tcl
  unzip
  wine
  wine64
  xvfb
  xz-utils
  zip
  zlib1g-dev
  zsh
  zstd
)

# What the projects of scripts/test-corpus need, beyond those.
corpus_packages=(
  bison
  flex
  iproute2
  libxml2-dev
)

format_packages=(
  clang-format-19
  git
  nodejs
)

lint_packages=(
  clang-19
  clang-tidy-19
  clang-tools-19
  llvm-19-dev
  mypy
  python3
  shellcheck
)

# install_packages NAME...: installs those that are missing. With none missing, it needs no privileges.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    warn "this system has no dpkg; going on as if it had the equivalents of: $*"
    return
  fi

  local name missing=()
  for name; do
    if [[ $(dpkg-query --show --showformat '<${db:Status-Status}>' "$name" 2>/dev/null) != *'<installed>'* ]]; then
      missing+=("$name")
    fi
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  local advice="as root, run: apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing and there is no sudo; $advice"
    apt=(sudo "${apt[@]}")
  fi

  say "Installing Debian packages: ${missing[*]}"
  # One unreachable source fails the update, though it may hold nothing that we need.
  "${apt[@]}" update || warn "apt-get update failed, at least in part; trying the lists that there are"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" ||
    die "could not install the missing packages; $advice"
}
