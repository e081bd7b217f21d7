# Installs SPDX's own validator, which Debian 12 lacks. It is pure Python, and runs on the system's.

spdx_tools_builds=(
  spdx-tools=0.8.5
  beartype=0.22.9
  boolean.py=5.0
  click=8.5.0
  isodate=0.7.2
  license-expression=30.4.4
  ply=3.11
  pyparsing=3.3.3
  pyyaml=6.0.3=pyh7db6752_1
  rdflib=7.6.0
  semantic_version=2.10.0
  uritools=4.0.3
  xmltodict=1.0.4
)

# Sets `spdx_tools` to a folder for PYTHONPATH, or to nothing if this machine cannot have it.
set_up_spdx_tools() {
  local recipe dir
  recipe=$(sha256sum <<<"${spdx_tools_builds[*]}")
  dir=$dev_dir/spdx-tools-${recipe:0:12}
  spdx_tools=
  if [[ ! -d $dir ]] && ! find_conda_installer >/dev/null; then
    warn "not installing spdx-tools: it needs micromamba, mamba or conda, and none is on PATH"
    return
  fi
  conda_install_once "$dir" true "${spdx_tools_builds[@]}"
  spdx_tools=$(dirname "$(find "$dir" -type d -name spdx_tools -print -quit)")
}
