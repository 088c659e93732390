#!/usr/bin/env bash
# Takes docs/gtkwave.png: the failure of examples/wrong_rounding in GTKWave. Needs Xvfb and ImageMagick.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
program=${BUILD:-build}/bitexact
[[ ${1:-} == --on-screen ]] || exec xvfb-run --auto-servernum --server-args='-screen 0 1400x900x24' "$0" --on-screen

"$program" check examples/wrong_rounding/design.toml --out out/neuron || (($? == 1))
"$program" wave out/neuron &
viewer=$!
trap 'kill $viewer' EXIT
sleep 15
import -window root -crop 1400x746+0+96 +repage -strip +dither -colors 64 docs/gtkwave.png
