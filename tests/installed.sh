#!/usr/bin/env bash
# Usage: installed.sh BUILD CONSUMER. Installs the build, then builds and runs the consumer on it.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/prefix"
"$scratch/prefix/bin/planted" --version
"$scratch/prefix/bin/planted" info "$(dirname "$0")/data/arrays_v73.mat" --variable cube
cmake -S "$2" -B "$scratch/build" -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix"
cmake --build "$scratch/build"
"$scratch/build/consumer"
"$scratch/build/polynomial"
"$scratch/build/clusters"
