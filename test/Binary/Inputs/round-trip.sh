#!/usr/bin/env bash
# round-trip.sh ENV STEM: takes STEM.spv to STEM.mlir and back to STEM.out.spv, which must be valid for ENV.
# Does the same for STEM.opt.spv, which it makes with spirv-opt -O, and optimizes both into STEM.O.spv and STEM.opt.O.spv.
set -euo pipefail
env=$1 stem=$2

spirv-opt -O --preserve-bindings --target-env="$env" "$stem.spv" -o "$stem.opt.spv"
for name in "$stem" "$stem.opt"; do
  spv-translate --deserialize-spirv "$name.spv" -o "$name.mlir"
  spv-translate --no-implicit-module --serialize-spirv "$name.mlir" -o "$name.out.spv"
  spirv-val --target-env "$env" "$name.out.spv"
  spv-translate --deserialize-spirv "$name.out.spv" -o /dev/null
  spv-opt "$name.spv" -O -o "$name.O.spv"
  spirv-val --target-env "$env" "$name.O.spv"
done
