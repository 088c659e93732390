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

# The Python that has the runtime for a format, once a model of that format has run.
python_for() {
  local found=("${BITEXACT_CACHE:-${BUILD:-build}/cache}/python/$1"-*/bin/python)
  echo "${BITEXACT_PYTHON:-${found[0]}}"
}

for folder in "$shared"/models/*/; do
  name=$(basename "$folder")
  arguments=("$folder"model.* --input "$folder/input.npy")
  if [[ $name == *lstm* ]]; then
    expect "$name" 3 "5.0% checked" "${arguments[@]}"
    arguments+=(--allow-unchecked)
  fi
  for mode in "" --end-to-end; do
    expect "$name$mode" 0 PASS "${arguments[@]}" $mode || continue
    python3 scripts/compare_layers.py "$out/$name$mode" "$folder/layers.npz" || fail "$name$mode: outputs.npz differs"
  done
done

for model in "$shared/models/ad01/model.tflite" "$shared/models/superres_qdq/model.onnx"; do
  input=${model%/*}/input.npy
  name=floor_${model##*.}
  expect "$name" 1 "its rounding changes" "$model" --input "$input" --end-to-end --set rounding=floor || continue
  "$(python_for "${model##*.}")" scripts/floor_by_hand.py "$model" "$input" "$out/$name" || fail "$name: not as by hand"
done

# The example as a folder of inputs with labels, with its weights in a file of their own, and with an
# operator that no runtime has.
rm -rf "$out/example" && mkdir -p "$out/example/inputs"
"$(python_for onnx)" - examples/network "$out/example" <<'END' || fail "the example could not be copied"
import sys, numpy, onnx
source, target = sys.argv[1:]
for number, picture in zip((1, 2, 10, 11), numpy.load(f"{source}/inputs.npy")):
    numpy.save(f"{target}/inputs/{number}.npy", picture)
model = onnx.load(f"{source}/shapes.onnx")
onnx.save(model, f"{target}/shapes.onnx", save_as_external_data=True, location="weights", size_threshold=64)
model = onnx.load(f"{source}/shapes.onnx")
model.opset_import.append(onnx.helper.make_opsetid("mine", 1))
next(node for node in model.graph.node if node.op_type == "Flatten").domain = "mine"
onnx.save(model, f"{target}/custom.onnx")
END
example=("$out/example/shapes.onnx" --input "$out/example/inputs" --labels examples/network/labels.txt)
expect folder 0 "accuracy     4 of 4 (100%)" "${example[@]}" --end-to-end
expect sweep 0 "chosen       AccWidth=18:" "${example[@]}" --vary AccWidth=16,18,32 --vary rounding=default,floor
truncate --size 3G "$out/example/weights" # A hole, which makes the model one that is read a layer at a time.
expect large 0 "compared with its default set-up" "${example[@]}" --end-to-end
expect large_floor 1 "final outputs changed: 16 of 16" "${example[@]}" --end-to-end --set rounding=floor --jobs 1
rm "$out/example/weights"
expect custom 3 "at most 100% checked: 1,230,336" "$out/example/custom.onnx"
expect custom 2 "lacks mine.Flatten" "$out/example/custom.onnx" --end-to-end

"$(python_for onnx)" scripts/odd_graphs.py "$bitexact" "$out/odd" || fail "scripts/odd_graphs.py"

BITEXACT=$bitexact "$shared/cases/run" "$shared/cases/networks" || fail "the cases in $shared/cases/networks"

resnet=$shared/models/resnet8_cifar10
expect narrow 1 "FAIL at stage raw" "$out/resnet8_cifar10/capture.npz" -P AccWidth=17
expect requant 0 "PASS, but only conversions" "$out/kws_ref/capture.npz" --design "$shared/designs/tflite_requant/design.toml"
expect conventional 1 "cannot express" "$out/kws_ref/capture.npz" --design "$shared/baselines/conventional.toml"
expect xnnpack 0 "recipe float32" "$resnet/model.tflite" --kernels xnnpack --samples 2
expect wrong_shape 2 "the input's shape" "$resnet/model.tflite" --input "$shared/models/kws_ref/input.npy"
expect wrong_type 2 "the input's type" "$resnet/model.tflite" --input "$shared/models/magic_wand/input.npy"
for model in "$resnet/model.tflite" "$shared/models/superres_qdq/model.onnx"; do
  head -c 30000 "$model" >"$out/truncated.${model##*.}"
  expect truncated 2 "if it is truncated" "$out/truncated.${model##*.}"
done
((failures == 0))
