# Lists the files that are formatted and linted, by kind.

# select_sources [FILE...]
# Sorts the FILEs, or else all that git tracks or would add, into arrays of paths below the root:
# `c_family_files`, `python_files`, `shell_files` and `web_files`.
select_sources() {
  local file files=()
  if (($#)); then
    for file; do
      [[ -e $file ]] || die "no such file: $file"
      [[ $(realpath "$file")/ == "$root"/* ]] || die "$file is not in $root"
    done
    mapfile -d '' files < <(realpath --zero --relative-to "$root" -- "$@")
  fi
  mapfile -d '' files < <(git -C "$root" --literal-pathspecs ls-files -z --deduplicate \
    --cached --others --exclude-standard -- "${files[@]}")
  ((${#files[@]})) || die "git lists no files${*:+ for $*}"

  c_family_files=() python_files=() shell_files=() web_files=()
  for file in "${files[@]}"; do
    [[ -f $root/$file && ! -L $root/$file ]] || continue
    case $file in
      *.c | *.cc | *.h) c_family_files+=("$file") ;;
      *.py) python_files+=("$file") ;;
      *.js | *.css) web_files+=("$file") ;;
      *.sh) shell_files+=("$file") ;;
      *) if head -n 1 "$root/$file" | grep -qE '^#!.*[/ ](ba)?sh\b'; then shell_files+=("$file"); fi ;;
    esac
  done
}
