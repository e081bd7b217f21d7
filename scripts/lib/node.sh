# Installs the npm packages that scripts/node/package-lock.json pins.

# Sets `node_modules` to their folder, which is whole or absent.
set_up_node_modules() {
  local recipe
  recipe=$(sha256sum <"$root/scripts/node/package-lock.json")
  node_modules=$dev_dir/node-${recipe:0:12}/node_modules
  [[ -d $node_modules ]] || install_node_modules "${node_modules%/*}"
}

install_node_modules() (
  local dir=$1 staging=$1.partial
  # Other builds of Node.js than Debian's bring their own npm, and conflict with Debian's.
  command -v npm >/dev/null || install_packages npm
  umask 022
  hold_lock "${dir##*/}"
  [[ ! -d $dir ]] || return 0

  say "Installing $dir with npm"
  rm -rf "$staging"
  trap 'rm -rf "$dir.partial"' EXIT
  mkdir -p "$staging"
  cp "$root"/scripts/node/package{,-lock}.json "$staging"
  npm ci --prefix "$staging" --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2 ||
    die "npm could not install the packages of scripts/node/package.json"
  mv --no-target-directory "$staging" "$dir"
)
