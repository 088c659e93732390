#!/usr/bin/env bash
# Runs the cases that once got a wrong verdict, from a folder with cases/ in it.
#   scripts/acceptance_cases.sh [FOLDER]    by default ../shared; SEEDS='1 2 3' tries more seeds
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cases=${1:-../shared}/cases
for seed in ${SEEDS:-1}; do
  BITEXACT=${BUILD:-build}/bitexact "$cases/run" --seed "$seed" "$cases/verdict" "$cases/formula" "$cases/corners" \
    "$cases/binding" "$cases/explain"
done
