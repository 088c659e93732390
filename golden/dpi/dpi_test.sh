#!/usr/bin/env bash
# Builds bitexact_pkg_test.sv against the library named, and runs it.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d) # Verilator's makefiles need a path without spaces.
trap 'rm -rf "$work"' EXIT
cp "$1" "$here"/*.sv "$work"
cd "$work"

verilator --cc --exe --main --build -Wall bitexact_pkg.sv bitexact_pkg_test.sv --top-module bitexact_pkg_test \
  -LDFLAGS "$work/libbitexact_dpi.so" \
  -MAKEFLAGS "CXX='${CXX:-g++}' LINK='${CXX:-g++}' AR=ar OPT_FAST=-O0 OPT_GLOBAL=-O0" >/dev/null
export LD_LIBRARY_PATH=$work${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
obj_dir/Vbitexact_pkg_test | grep 'all conversions agree'

ulimit -c 0
obj_dir/Vbitexact_pkg_test +wrong_word >refusal.txt 2>&1 && exit 1
grep "rounding is 'nearest', and must be one of: floor" refusal.txt
