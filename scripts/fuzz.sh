#!/usr/bin/env bash
# Runs each fuzzer of tb/fuzz for a time. Inputs that it finds stay in the build folder for the next run.
#   scripts/fuzz.sh BUILD_FOLDER SECONDS
set -euo pipefail
build=$(realpath "$1") seconds=$2
seeds=$(dirname "${BASH_SOURCE[0]}")/../tb/fuzz/seeds
export BITEXACT_CACHE=$build/cache

status=0
for folder in "$seeds"/*; do
  name=$(basename "$folder")
  mkdir -p "$build/corpus/$name"
  if "$build/tb/fuzz/${name}_fuzz" -max_total_time="$seconds" -timeout=30 -max_len=2048 \
    -artifact_prefix="$build/$name-" "$build/corpus/$name" "$folder" 2>"$build/$name.log"; then
    echo "$name: no finding. $(tail -n 1 "$build/$name.log")"
  else
    echo "$name: FINDING; the whole report is in $build/$name.log"
    grep -E 'ERROR|runtime error|what\(\)|Test unit written' "$build/$name.log" || true
    status=1
  fi
done
exit $status
