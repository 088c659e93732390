#!/usr/bin/env bash
# Runs the program on third-party designs and vectors, in a folder with designs/, baselines/ and vectors/.
#   scripts/acceptance.sh [FOLDER]    by default ../shared; SEEDS='1 2 3' tries more seeds
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck disable=SC2086  # SEEDS is a list.
exec python3 scripts/acceptance.py "${BUILD:-build}/bitexact" "${1:-../shared}" --seeds ${SEEDS:-1}
