#!/usr/bin/env bash
# Runs the format checks and linters, all of them even after one fails. `make lint` installs them first.
#   scripts/lint.sh [format] [tidy] [rtl] [python] [shell]    these checks; by default all
#   scripts/lint.sh reformat                                  rewrite the sources instead
#   TIDY='tb/sim golden' scripts/lint.sh tidy                 clang-tidy on these folders only
# shellcheck disable=SC2317  # The checks are called by name.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export BUILD=${BUILD:-build}
python_tools=$BUILD/lint-env

sources() { git ls-files --cached --others --exclude-standard -- "$@" | sort -u; }
each() { xargs --no-run-if-empty --delimiter='\n' "$@"; }

install_from_pypi() {
  local installed=$python_tools/installed-${1##*/}
  cmp -s "$1" "$installed" && return
  echo "lint: installing $(grep -v '^#' "$1" | xargs) into $python_tools" >&2
  python3 -m venv "$python_tools" &&
    "$python_tools/bin/pip" install --quiet --disable-pip-version-check -r "$1" &&
    cp "$1" "$installed"
}

install_python_tools() { install_from_pypi scripts/lint-requirements.txt; }

# Layout and findings change with Clang's version, so a system without that version gets it from PyPI.
clang_tool() {
  command -v "$1-$2" || { install_from_pypi scripts/clang-requirements.txt && echo "$python_tools/bin/$1"; }
}

# Reads the units that the build compiles, each of several sources: nearly all of the time goes on library headers.
check_tidy() {
  local program folders
  program=$(clang_tool clang-tidy 16) || return
  read -ra folders <<<"${TIDY:-golden tb}"
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$BUILD/compile_commands.json" |
    grep -F "$(printf '/%s/\n' "${folders[@]}")" |
    xargs --delimiter='\n' -L 1 -P "${JOBS:-$(nproc)}" \
      "$program" --quiet -p "$BUILD" --config-file=.clang-tidy --extra-arg=-w 2>&1 |
    sed '/warnings\? generated/d'
}

check_format() {
  sources '*.cpp' '*.hpp' | each "$(clang_tool clang-format 14)" --dry-run --Werror &&
    sources '*.cpp' '*.hpp' | each python3 scripts/comma_statements.py
}

check_rtl() {
  local packages modules module design status=0
  mapfile -t packages < <(sources 'rtl/*_pkg.sv')
  mapfile -t modules < <(sources 'rtl/bx_*.sv' ':!*_pkg.sv')
  for module in "${modules[@]}"; do
    verilator --lint-only -Wall -Irtl --top-module "$(basename "$module" .sv)" "${packages[@]}" "${modules[@]}" || status=1
  done
  for design in examples/*/design.toml; do
    sources "${design%/*}/*.sv" "${design%/*}/*.v" | each verilator --lint-only -Wall || status=1
  done
  # The test designs may waive a warning that is the point of the design, and one of those crashes the dataflow pass of 5.006.
  mapfile -t packages < <(sources 'tb/tests/designs/*_pkg.sv')
  for design in tb/tests/designs/*.toml; do
    verilator --lint-only -Wall -fno-dfg --top-module "$(basename "$design" .toml)" "${packages[@]}" "${design%.toml}.sv" || status=1
  done
  return $status
}

check_python() {
  install_python_tools &&
    sources '*.py' | each "$python_tools/bin/ruff" check --quiet &&
    sources '*.py' | each "$python_tools/bin/ruff" format --quiet --diff &&
    sources '*.py' | each "$python_tools/bin/mypy" --no-error-summary --cache-dir "$BUILD/mypy"
}

check_shell() { sources '*.sh' '*.sbatch' .ci/run | each shellcheck --external-sources; }

if [[ ${1:-} == reformat ]]; then
  sources '*.cpp' '*.hpp' | each "$(clang_tool clang-format 14)" -i
  install_python_tools
  sources '*.py' | each "$python_tools/bin/ruff" format --quiet
  exit
fi

git rev-parse --git-dir >/dev/null # Without a list of sources every check would pass.
(($# > 0)) || set -- format shell rtl python tidy
failed=()
for check in "$@"; do
  declare -F "check_$check" >/dev/null || { echo "lint: error: there is no check '$check'" >&2 && exit 2; }
  echo "lint: $check"
  "check_$check" || failed+=("$check")
done
((${#failed[@]} == 0)) || { echo "lint: failed: ${failed[*]}" >&2 && exit 1; }
