# Installs ruff, which Debian 12 lacks.

ruff_version=0.16.9

# Sets `ruff` to the program: our pinned version, or the one on PATH if that cannot be installed.
set_up_ruff() {
  local dir=$dev_dir/ruff-$ruff_version
  if [[ -d $dir ]] || find_conda_installer >/dev/null; then
    conda_install_once "$dir" true "ruff=$ruff_version"
    ruff=$dir/bin/ruff
  else
    ruff=$(command -v ruff) || die "install ruff $ruff_version, or micromamba, mamba or conda to fetch it"
  fi
  export RUFF_CACHE_DIR=$dev_dir/lint/ruff
}
