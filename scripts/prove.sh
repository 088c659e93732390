#!/usr/bin/env bash
# Proves the built-in conversion blocks: round-and-shift and saturate at 64 bits, and the requantizer for each recipe.
#
#   scripts/prove.sh BITEXACT OUT [JOBS]    each proof's report is OUT/prove/NAME.txt
set -euo pipefail

bitexact=${1:?usage: scripts/prove.sh BITEXACT OUT [JOBS]}
out=${2:?usage: scripts/prove.sh BITEXACT OUT [JOBS]}/prove
jobs=${3:-$(nproc)}
rtl=$(dirname "${BASH_SOURCE[0]}")/../rtl
names=()

prove() {
  local name=$1
  shift
  names+=("$name")
  while (($(jobs -pr | wc -l) >= jobs)); do wait -n || true; done
  "$bitexact" prove "$@" --jobs 1 --timeout 600 --out "$out/$name" >"$out/$name.txt" 2>&1 &
}

mkdir -p "$out"
for recipe in float32 double double_up exact single; do
  prove "requant_$recipe" "$rtl/bx_requant.toml" --set "recipe=$recipe"
done
prove round_shift "$rtl/bx_round_shift.toml" -P Width=64
prove saturate "$rtl/bx_saturate.toml" -P Width=64
wait

proved=0
for name in "${names[@]}"; do
  cat "$out/$name.txt"
  echo
  [[ $(tail -n 1 "$out/$name.txt") != PASS ]] || proved=$((proved + 1))
done
echo "$proved of ${#names[@]} proved in $SECONDS s"
((proved == ${#names[@]}))
