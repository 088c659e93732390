#!/usr/bin/env bash
# Shows two faults being found and told apart. Fails unless each run ends as announced.
#   scripts/demo.sh BITEXACT RESULTS_FOLDER
set -euo pipefail
bitexact=$1 out=$2
examples=$(dirname "${BASH_SOURCE[0]}")/../examples

# show NAME STAGE TITLE ARGUMENT...: runs `check`, which must fail at STAGE, or pass if STAGE is "none".
show() {
  local name=$1 stage=$2 title=$3 status=0
  shift 3
  printf '\n== %s\n$ bitexact check %s\n' "$title" "$*"
  "$bitexact" check "$@" --out "$out/$name" || status=$?
  if [[ $stage == none ]]; then
    ((status == 0)) && return
  else
    ((status == 1)) && grep -q "\"stage\": *\"$stage\"" "$out/$name/result.json" && return
  fi
  echo "demo: error: this run should have ended with failing stage '$stage' (it exited with $status)" >&2
  exit 1
}

sums=(--set terms=27 --set x_zero=0 --set w_zero=0 --set 'bias=[-1000,1000]')
show narrow_accumulator raw "27 int8 products and a bias need 20 bits. With 19, the raw sums are wrong." \
  -P AccWidth=19 "${sums[@]}"
show wide_accumulator none "With 20 bits the same contract passes." -P AccWidth=20 "${sums[@]}"
show wrong_rounding output "A design that rounds wrongly has right sums and wrong outputs." \
  "$(realpath --relative-to=. "$examples/wrong_rounding/design.toml")"
printf '\nBoth faults were found. "make wave" opens the waveform of the last one.\n'
