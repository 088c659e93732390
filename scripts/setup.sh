#!/usr/bin/env bash
# Installs the tools and libraries that are missing, and says which. With everything present it changes nothing.
#
#   scripts/setup.sh [GROUP...]    build (always), test, wave, formal, synth, package, lint, fuzz
#
# It uses apt where there is one, else the user's conda, mamba or micromamba, else it lists what to install.
# BITEXACT_SETUP=apt|conda|none picks the way; BUILD names the build folder, which holds the conda environment.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
conda_env=${BUILD:-build}/env
[[ $conda_env == /* ]] || conda_env=$root/$conda_env
PATH=$conda_env/bin:$PATH

# Groups, what to look for (a program, a <header> or a python:module), Debian package. environment.yml has conda's names.
needs() {
  cat <<TABLE
build              ${CXX:-g++}            g++
build              cmake                  cmake
build              ninja                  ninja-build
build              verilator              verilator
build              <CLI/CLI.hpp>          libcli11-dev
build              <fmt/format.h>         libfmt-dev
build              <toml++/toml.h>        libtomlplusplus-dev
build              <nlohmann/json.hpp>    nlohmann-json3-dev
build              <gmpxx.h>              libgmp-dev
build              <pugixml.hpp>          libpugixml-dev
build              <zip.h>                libzip-dev
build              <xxhash.h>             libxxhash-dev
build              <zlib.h>               zlib1g-dev
build              <ccadical.h>           libcadical-dev
build              <catch2/catch.hpp>,<catch2/catch_all.hpp> catch2
build              pkg-config             pkg-config
test,synth         yosys                  yosys
test,formal        read_slang,python:ensurepip python3-venv
test               iverilog               iverilog
wave               gtkwave                gtkwave
synth              nextpnr-ice40          nextpnr-ice40
package            dpkg-shlibdeps         dpkg-dev
package            file                   file
lint               clang-format-14        clang-format-14
lint               clang-tidy-16          clang-tidy-16
lint               shellcheck             shellcheck
lint               python:ensurepip       python3-venv
fuzz               clang++-14             clang-14
fuzz               libfuzzer              libclang-rt-14-dev
TABLE
}

fail() {
  printf 'setup: error: %s\n' "$1" >&2
  shift
  printf '  %s\n' "$@" >&2
  exit 2
}

has_program() { command -v "$1" >/dev/null; }

has_header() {
  local prefix prefixes flags=()
  IFS=: read -ra prefixes <<<"$conda_env:${CONDA_PREFIX:-}:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do [[ -z $prefix ]] || flags+=(-I "$prefix/include"); done
  printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | "${CXX:-g++}" "${flags[@]}" -E -x c++ - &>/dev/null
}

# Succeeds if any of the comma-separated alternatives is there.
has() {
  local thing things
  IFS=, read -ra things <<<"$1"
  for thing in "${things[@]}"; do
    case $thing in
      libfuzzer) compgen -G "$(clang++-14 -print-runtime-dir 2>/dev/null)/*fuzzer*" >/dev/null && return ;;
      read_slang) [[ $(yosys -p 'help read_slang' 2>/dev/null) == *--no-implicit-memories* ]] && return ;;
      '<'*) has_header "$thing" && return ;;
      python:*) python3 -c "import ${thing#python:}" 2>/dev/null && return ;;
      *) has_program "$thing" && return ;;
    esac
  done
  return 1
}

# Fills `missing` and `packages` for the groups named.
find_missing() {
  local groups thing package group
  missing=() packages=()
  while read -r groups thing package; do
    for group in build "$@"; do
      [[ ,$groups, == *,$group,* ]] || continue
      has "$thing" || missing+=("${thing%%,*}") packages+=("$package")
      break
    done
  done < <(needs)
}

confirm() {
  [[ -t 0 ]] || return 0
  local answer
  read -rp "$1 [Y/n] " answer || answer=no
  [[ ${answer:-y} == [Yy]* ]] || fail "nothing was installed" "help: $2"
}

find_conda() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do command -v "$tool" && return; done
}

# Root, or sudo that can ask for its password or needs none.
may_use_apt() {
  has_program apt-get && { ((EUID == 0)) || { has_program sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; }; }
}

install_with_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
  echo "setup: installing with apt: ${packages[*]}"
  if ((EUID != 0)); then
    confirm "This runs apt-get through sudo. Go on?" "install them yourself, or use conda with BITEXACT_SETUP=conda"
    apt=(sudo "${apt[@]}")
  fi
  # One unreachable third-party source fails the update, and need not stop the installation.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null ||
    fail "apt-get could not install ${packages[*]}" "help: mend what it reports above, or use conda with BITEXACT_SETUP=conda"
}

install_with_conda() {
  local conda specs action=create
  conda=$(find_conda) || fail "found no conda, mamba or micromamba" "help: put one on PATH, or unset BITEXACT_SETUP"
  mapfile -t specs < <(sed -n '/^dependencies:/,$ s/^ *- *\([^ #]*\).*/\1/p' "$root/environment.yml")
  echo "setup: missing ${missing[*]}"
  echo "setup: installing from conda-forge into $conda_env: ${specs[*]}"
  confirm "Go on?" "install them yourself; docs/install.md lists them"
  [[ ! -d $conda_env/conda-meta ]] || action=install
  "$conda" "$action" --yes --quiet --prefix "$conda_env" --override-channels --channel conda-forge "${specs[@]}" ||
    fail "$conda could not install the packages of environment.yml" "help: mend what it reports above"
  echo "setup: make finds these tools by itself; to run bitexact by hand: export PATH=\"$conda_env/bin:\$PATH\""
}

give_up() {
  fail "missing ${missing[*]}" "Debian and Ubuntu, as root: apt-get install ${packages[*]}" \
    "anywhere, without root: install micromamba or conda and run make again" \
    "libraries in a place of your own: name it in CMAKE_PREFIX_PATH"
}

for group in "$@"; do
  [[ $(needs | cut -d' ' -f1 | tr '\n' ,) =~ (^|,)"$group", ]] ||
    fail "there is no group '$group'" "help: the groups are build, test, wave, formal, synth, package, lint and fuzz"
done

find_missing "$@"
((${#missing[@]} > 0)) || exit 0

way=${BITEXACT_SETUP:-}
if [[ -z $way ]]; then
  if [[ ! -d $conda_env/conda-meta ]] && may_use_apt; then
    way=apt
  elif find_conda >/dev/null; then
    way=conda
  fi
fi
case $way in
  apt) install_with_apt ;;
  conda) install_with_conda ;;
  none | '') give_up ;;
  *) fail "BITEXACT_SETUP is '$way'" "help: set it to apt, conda or none" ;;
esac

hash -r
find_missing "$@"
((${#missing[@]} == 0)) || give_up
