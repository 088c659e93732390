# shellcheck shell=bash
# Finding the user's conda, and installing from conda-forge with it. Other scripts source this.

find_conda() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do command -v "$tool" && return; done
}

# conda_install CONDA FOLDER PACKAGE...
conda_install() {
  local action=create
  [[ ! -d $2/conda-meta ]] || action=install
  "$1" "$action" --yes --quiet --prefix "$2" --override-channels --channel conda-forge "${@:3}"
}
