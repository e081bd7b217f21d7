# Finds and downloads the upstream archives of Debian source packages, with apt state of its own.
# A REQUEST is a source package's NAME, or NAME=DEBIAN_VERSION.

apt_state=$corpus_dir/.apt
apt_options=(
  -o Dir::Etc::sourcelist=/dev/null
  -o Dir::Etc::sourceparts="$apt_state/parts"
  -o Dir::State::lists="$apt_state/lists"
  -o Dir::Cache="$apt_state/cache"
  -o Acquire::Retries=3
)
source_index_is_fresh=false

# Once a run, reads the index of the system's own sources, with `deb` turned into `deb-src`.
update_source_index() {
  if $source_index_is_fresh; then return; fi
  command -v apt-get >/dev/null || die "the archives come through apt, which this system lacks"
  mkdir -p "$apt_state"/{lists/partial,cache/archives/partial,parts}
  rm -f "$apt_state"/parts/*

  local file list='' parts=''
  eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
  for file in "$list" "$parts"/*.list "$parts"/*.sources; do
    [[ -f $file ]] || continue
    case $file in
      *.sources) sed -E 's/^Types:.*/Types: deb-src/' "$file" ;;
      *) sed -nE 's/^[[:space:]]*deb[[:space:]]+/deb-src /p' "$file" ;;
    esac >"$apt_state/parts/${file##*/}"
  done

  apt-get -qq "${apt_options[@]}" update >&2 ||
    warn "apt-get update failed, at least in part; trying the lists that there are"
  source_index_is_fresh=true
}

# versioned_request REQUEST: prints NAME=DEBIAN_VERSION. The default is the oldest version listed, the
# base release's: security updates share its archive, and their suite lists some that it does not serve.
versioned_request() {
  local version
  if [[ $1 == *=* ]]; then
    echo "$1"
    return
  fi
  version=$(apt-cache "${apt_options[@]}" madison "$1" 2>/dev/null |
    awk -F' *[|] *' -v name="$1" '{ sub(/^ +/, "", $1) } $1 == name { print $2 }' | sort -V | sed -n 1p)
  if [[ -z $version ]]; then
    warn "apt knows no source package $1"
    return 1
  fi
  echo "$1=$version"
}

# find_upstream_archive REQUEST: prints FILE and SHA256, from an index that is already read.
find_upstream_archive() (
  request=$(versioned_request "$1") || exit
  # apt leaves out the files that the working folder has, so ask in one that has none.
  cd "$apt_state/cache" || exit
  apt-get -qq "${apt_options[@]}" source --only-source --print-uris "$request" |
    awk '$2 ~ /\.orig\.tar\.[a-z0-9]+$/ { sub(/^SHA256:/, "", $4); print $2, $4; found = 1 } END { exit !found }'
)

# download_upstream_archive REQUEST FILE DIR
download_upstream_archive() {
  update_source_index
  (
    request=$(versioned_request "$1") || exit
    scratch=$(mktemp -d) || exit
    trap 'rm -rf "$scratch"' EXIT
    # For root, apt downloads as the user _apt.
    if ((EUID == 0)); then chown _apt "$scratch"; fi
    cd "$scratch" || exit
    apt-get -qq "${apt_options[@]}" source --only-source --download-only --tar-only "$request" >&2 || exit
    if [[ ! -f $2 ]]; then
      warn "this system's $request has no $2; the examples pin Debian 12's archives"
      exit 1
    fi
    mv "$2" "$3/"
  )
}
