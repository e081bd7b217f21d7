# Installs exact builds from conda-forge, with whichever installer the machine has.

# Prints the installer's path; fails if there is none. An activated shell has the installer
# as a function, which scripts do not inherit, and its path in a variable.
find_conda_installer() {
  local candidate
  for candidate in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do
    if [[ -n $candidate ]] && command -v "$candidate"; then return; fi
  done
  return 1
}

# conda_install_once DIR FINISH SPEC...
# Unless DIR exists: installs the SPECs without their dependencies, calls `FINISH PREFIX`, and
# renames the result to DIR. So DIR is whole or absent, and the packages must be relocatable.
conda_install_once() (
  local dir=$1 finish=$2 installer staging=$1.partial
  shift 2
  [[ ! -d $dir ]] || return 0

  umask 022
  hold_lock "${dir##*/}"
  [[ ! -d $dir ]] || return 0

  installer=$(find_conda_installer)
  say "Installing $dir with ${installer##*/}"
  rm -rf "$staging"
  trap 'rm -rf "$staging"' EXIT
  mkdir -p "$staging"
  # --copy, because hard links would carry FINISH's changes into the installer's cache.
  CONDA_REGISTER_ENVS=false MAMBA_REGISTER_ENVS=false \
    "$installer" create --yes --quiet --copy --no-deps --prefix "$staging/prefix" \
    --override-channels --channel conda-forge "$@" >&2 ||
    die "${installer##*/} could not install: $*"
  "$finish" "$staging/prefix"
  mv --no-target-directory "$staging/prefix" "$dir"
)

# conda_environment NAME SPEC...
# Installs the SPECs with their dependencies in $dev_dir/NAME, unless they are there, and prints their bin/.
conda_environment() (
  local home=$dev_dir/$1 installer
  hold_lock "$1"
  shift
  if [[ ! -f $home/installed ]]; then
    installer=$(find_conda_installer) || die "micromamba, mamba or conda must install these, and there is none: $*"
    say "Installing $*"
    rm -rf "$home"
    CONDA_REGISTER_ENVS=false MAMBA_REGISTER_ENVS=false "$installer" create --yes --quiet --prefix "$home/env" \
      --override-channels --channel conda-forge "$@" >&2
    touch "$home/installed"
  fi
  echo "$home/env/bin"
)
