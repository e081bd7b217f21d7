# What every script needs: where things are, how to speak, and a lock.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
build_dir=$root/build
jobs=${TENON_JOBS:-$(nproc)}

# All that is worth keeping between runs lies outside the checkout, so a fresh clone starts warm.
dev_dir=$(realpath -m "${TENON_DEV_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tenon-dev}")
corpus_dir=$dev_dir/corpus

say() { printf '==> %s\n' "$*" >&2; }
warn() { printf 'warning: %s\n' "$*" >&2; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

in_ci() { [[ ${CI:-} == true ]]; }

# handle_help ARGUMENT...: for -h or --help, prints the comment that opens the script, and exits.
handle_help() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
    exit
  fi
}

# hold_lock NAME: waits for the lock, and holds it until the calling shell or subshell ends.
hold_lock() {
  local fd
  mkdir -p "$dev_dir/locks"
  exec {fd}>"$dev_dir/locks/$1"
  if ! flock --nonblock "$fd"; then
    say "Waiting for another run that holds the $1 lock"
    flock "$fd"
  fi
}
