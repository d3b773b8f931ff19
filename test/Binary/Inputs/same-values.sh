#!/usr/bin/env bash
# same-values.sh API STEM: each binary that round-trip.sh wrote must leave in its two buffers what its source does.
set -euo pipefail
api=$1 stem=$2

run() {
  spv-run "$@" --device "$api" --reflect "$(dirname "$0")/$api.json" --grid 4 --arg random --arg random
}

for name in "$stem" "$stem.opt"; do
  [[ $name == "$stem" || -e $name.out.spv ]] || continue
  rm -rf "$name.values"
  mkdir "$name.values"
  run "$name.spv" --out-dir "$name.values"
  for made in "$name.out.spv" "$name.O.spv"; do
    [[ $made == *.out.spv || -e $made ]] || continue
    run "$made" --expect "0=$name.values/arg0.npy" --expect "1=$name.values/arg1.npy"
  done
done
