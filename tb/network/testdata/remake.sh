#!/usr/bin/env bash
# Makes the captured layers in this folder again: remake.sh PYTHON, where PYTHON has both of scripts/capture's runtimes.
# The models are not kept. What the tests compare with is what the real runtimes gave.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
capture=("$1" -B "$here/../../../scripts/capture/capture.py")
models=$(mktemp -d)
trap 'rm -r "$models"' EXIT

"$1" -B "$here/make_tflite_forms.py" "$models/forms.tflite"
for kernels in reference optimized xnnpack; do
  "${capture[@]}" "$models/forms.tflite" "$here/$kernels.npz" --format tflite --kernels $kernels
done
"$1" -B "$here/make_onnx_forms.py" "$models/forms.onnx"
"${capture[@]}" "$models/forms.onnx" "$here/onnx.npz" --format onnx
