#!/usr/bin/env bash
# Runs the third-party models in ../shared/models through the RTL, and compares with their published layer outputs.
# The first run installs the runtimes from PyPI.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
shared=${SHARED:-../shared}
bitexact=${BUILD:-build}/bitexact
out=${BUILD:-build}/out/models
failures=0

fail() {
  echo "FAILED: $1"
  failures=$((failures + 1))
}

# expect NAME STATUS TEXT ARGUMENT...: `bitexact model ARGUMENT...` must exit with STATUS and print TEXT.
expect() {
  local output status=0
  output=$("$bitexact" model "${@:4}" --no-wave --out "$out/$1" 2>&1) || status=$?
  [[ $status == "$2" && $output == *"$3"* ]] && return
  fail "$1: exit $status, expected $2 and '$3'"$'\n'"$output"
  return 1
}

for folder in "$shared"/models/*/; do
  name=$(basename "$folder")
  expect "$name" 0 PASS "$folder"model.* --input "$folder/input.npy" || continue
  python3 scripts/compare_layers.py "$out/$name" "$folder/layers.npz" || fail "$name: outputs.npz differs"
done

resnet=$shared/models/resnet8_cifar10
expect narrow 1 "FAIL at stage raw" "$out/resnet8_cifar10/capture.npz" -P AccWidth=17
expect requant 0 PASS "$out/kws_ref/capture.npz" --design "$shared/designs/tflite_requant/design.toml"
expect conventional 1 "cannot express" "$out/kws_ref/capture.npz" --design "$shared/baselines/conventional.toml"
expect xnnpack 0 "recipe float32" "$resnet/model.tflite" --kernels xnnpack --samples 2
expect wrong_shape 2 "the input's shape" "$resnet/model.tflite" --input "$shared/models/kws_ref/input.npy"
expect wrong_type 2 "the input's type" "$resnet/model.tflite" --input "$shared/models/magic_wand/input.npy"
for model in "$resnet/model.tflite" "$shared/models/superres_qdq/model.onnx"; do
  head -c 30000 "$model" >"$out/truncated.${model##*.}"
  expect truncated 2 "if it is truncated" "$out/truncated.${model##*.}"
done
((failures == 0))
