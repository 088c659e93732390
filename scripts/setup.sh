#!/usr/bin/env bash
# Installs the tools and libraries that are missing, and says which. With everything present it changes nothing.
#
#   scripts/setup.sh [GROUP...]    build (always), test, vhdl, wave, formal, synth, package, lint, fuzz
#
# It uses apt where that has all of them in versions that are new enough, else the user's conda, mamba or micromamba,
# else it lists what to install.
# BITEXACT_SETUP=apt|conda|none picks the way; BUILD names the build folder, which holds the conda environment.
set -euo pipefail

fail() {
  printf 'setup: error: %s\n' "$1" >&2
  shift
  printf '  %s\n' "$@" >&2
  exit 2
}

[[ $(uname -s) == Linux ]] || fail "bitexact runs only on Linux, and this is $(uname -s)" \
  "help: on Windows use WSL 2; elsewhere a container or a virtual machine, such as one of Debian 12"

read -ra cxx <<<"${CXX:-g++}"
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/conda.sh
source "$root/scripts/conda.sh"
conda_env=${BUILD:-build}/env
[[ $conda_env == /* ]] || conda_env=$root/$conda_env
PATH=$conda_env/bin:$PATH

# Groups, what to look for (see has), Debian package. environment.yml has conda's names.
# A package with a ? is only taken if apt has it, since scripts/lint.sh and the tests can do without.
needs() {
  cat <<'TABLE'
build              g++>=12                g++
build              cmake>=3.22            cmake
build              ninja                  ninja-build
build              verilator>=5.006       verilator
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
test,vhdl          ghdl                   ghdl?
wave               gtkwave                gtkwave
synth              nextpnr-ice40          nextpnr-ice40
package            dpkg-shlibdeps         dpkg-dev
package            file                   file
lint               clang-format-14        clang-format-14?
lint               clang-tidy-16          clang-tidy-16?
lint               shellcheck             shellcheck
lint               python:ensurepip       python3-venv
fuzz               clang++                clang
fuzz               libfuzzer              libclang-rt-dev
TABLE
}

has_program() { command -v "$1" >/dev/null; }

has_header() {
  local prefix prefixes flags=()
  IFS=: read -ra prefixes <<<"$conda_env:${CONDA_PREFIX:-}:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do [[ -z $prefix ]] || flags+=(-I "$prefix/include"); done
  printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | "${cxx[@]}" "${flags[@]}" -E -x c++ - &>/dev/null
}

is_at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

# The first number with a dot in what a command prints.
version_from() { [[ $("$@" 2>/dev/null) =~ [0-9]+\.[0-9.]+ ]] && echo "${BASH_REMATCH[0]}"; }

# g++ stands for the user's CXX, and every Clang that can build the project has a higher number than 12.
version_of() {
  if [[ $1 == g++ ]]; then
    version_from "${cxx[@]}" -dumpfullversion -dumpversion
  else
    version_from "$1" --version
  fi
}

# Succeeds if any of the comma-separated alternatives is there.
has() {
  local thing things
  IFS=, read -ra things <<<"$1"
  for thing in "${things[@]}"; do
    case $thing in
      libfuzzer) compgen -G "$(clang++ -print-runtime-dir 2>/dev/null)/*fuzzer*" >/dev/null && return ;;
      read_slang) [[ $(yosys -p 'help read_slang' 2>/dev/null) == *--no-implicit-memories* ]] && return ;;
      *'>='*) is_at_least "$(version_of "${thing%>=*}")" "${thing#*>=}" && return ;;
      '<'*) has_header "$thing" && return ;;
      python:*) python3 -c "import ${thing#python:}" 2>/dev/null && return ;;
      *) has_program "$thing" && return ;;
    esac
  done
  return 1
}

# apt_offers PACKAGE [VERSION]
apt_offers() {
  [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ ([0-9]+:)?([0-9][0-9.]*) ]] &&
    is_at_least "${BASH_REMATCH[2]}" "${2:-0}"
}

# Fills `missing`, `packages` and `least_versions` for the groups named, and `too_old` with what is there in vain.
find_missing() {
  local groups thing package group least found
  missing=() packages=() least_versions=() too_old=()
  while read -r groups thing package; do
    for group in build "$@"; do
      [[ ,$groups, == *,$group,* ]] || continue
      has "$thing" && break
      [[ $package != *'?' ]] || { [[ $way == apt ]] && apt_offers "${package%'?'}"; } || break
      least=0
      if [[ $thing == *'>='* ]]; then
        least=${thing#*>=}
        found=$(version_of "${thing%>=*}") && too_old+=("${thing%>=*} $found")
      fi
      missing+=("${thing%%,*}") packages+=("${package%'?'}") least_versions+=("$least")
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

# Root, or sudo that can ask for its password or needs none.
may_use_apt() {
  has_program apt-get && { ((EUID == 0)) || { has_program sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; }; }
}

# Installs nothing, and says why, unless apt has all that is missing.
install_with_apt() {
  local index apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
  echo "setup: missing ${missing[*]}"
  if ((EUID != 0)); then
    confirm "This runs apt-get through sudo. Go on?" "install them yourself, or use conda with BITEXACT_SETUP=conda"
    apt=(sudo "${apt[@]}")
  fi
  # One unreachable third-party source fails the update, and need not stop the installation.
  "${apt[@]}" update || true
  find_missing "$@"
  for index in "${!packages[@]}"; do
    apt_offers "${packages[index]}" "${least_versions[index]}" && continue
    echo "setup: apt has no ${packages[index]} that is new enough"
    return 1
  done
  echo "setup: installing with apt: ${packages[*]}"
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null ||
    fail "apt-get could not install ${packages[*]}" "help: mend what it reports above, or use conda with BITEXACT_SETUP=conda"
}

install_with_conda() {
  local conda specs
  conda=$(find_conda) || fail "found no conda, mamba or micromamba" "help: put one on PATH, or unset BITEXACT_SETUP"
  mapfile -t specs < <(sed -n '/^dependencies:/,$ s/^ *- *\([^ #]*\).*/\1/p' "$root/environment.yml")
  echo "setup: missing ${missing[*]}"
  echo "setup: installing from conda-forge into $conda_env: ${specs[*]}"
  confirm "Go on?" "install them yourself; docs/install.md lists them"
  conda_install "$conda" "$conda_env" "${specs[@]}" ||
    fail "$conda could not install the packages of environment.yml" "help: mend what it reports above"
  echo "setup: make finds these tools by itself; to run bitexact by hand: export PATH=\"$conda_env/bin:\$PATH\""
}

give_up() {
  local ways=("anywhere, without root: install micromamba or conda and run make again"
    "libraries in a place of your own: name it in CMAKE_PREFIX_PATH")
  if ((${#too_old[@]} > 0)); then
    ways=("too old: ${too_old[*]}" "${ways[@]}")
  elif [[ $apt_falls_short == no ]]; then
    ways=("Debian and Ubuntu, as root: apt-get install ${packages[*]}" "${ways[@]}")
  fi
  fail "missing ${missing[*]}" "${ways[@]}"
}

for group in "$@"; do
  [[ $(needs | cut -d' ' -f1 | tr '\n' ,) =~ (^|,)"$group", ]] ||
    fail "there is no group '$group'" "help: the groups are build, test, vhdl, wave, formal, synth, package, lint and fuzz"
done

[[ ${BITEXACT_SETUP:-} =~ ^(apt|conda|none|)$ ]] || fail "BITEXACT_SETUP is '$BITEXACT_SETUP'" "help: set it to apt, conda or none"
[[ -z ${CXX:-} ]] || has 'g++>=12' ||
  fail "CXX is '$CXX', which does not run or is too old" "help: unset it, or name g++ 12, Clang 14 or a newer one"

way=${BITEXACT_SETUP:-}
apt_falls_short=no
if [[ -z $way && ! -d $conda_env/conda-meta ]] && may_use_apt; then way=apt; fi
find_missing "$@"
((${#missing[@]} > 0)) || exit 0

# What is too old is the system's own, or stands before that on PATH, so apt cannot mend it.
if [[ $way == apt ]] && { ((${#too_old[@]} > 0)) || ! install_with_apt "$@"; }; then
  apt_falls_short=yes
  way=${BITEXACT_SETUP:+none}
fi
if [[ -z $way ]] && find_conda >/dev/null; then way=conda; fi
case $way in
  apt) ;;
  conda) install_with_conda ;;
  *) give_up ;;
esac

hash -r
find_missing "$@"
((${#missing[@]} == 0)) || give_up
