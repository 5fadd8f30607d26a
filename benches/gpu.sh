#!/usr/bin/env bash
# Runs the GPU tests and the training benchmark on a machine that has a GPU and PyTorch, and no Rust.
#
#   benches/gpu.sh build FOLDER                    on a machine with cargo
#   benches/gpu.sh run FOLDER torch_baseline.py    on the machine with the GPU
set -euo pipefail
usage="usage: gpu.sh build FOLDER, or gpu.sh run FOLDER BASELINE"
folder=${2:?$usage}

keep() {
    local name=$1
    shift
    strip -o "$folder/$name" "$(cargo "$@" --message-format json | grep -o '"executable":"[^"]*' | cut -d'"' -f4 | grep "/$name[^/]*$" | tail -n 1)"
}

case $1 in
build)
    # Without this, core-math is compiled for the processor of the machine that builds it.
    export TARGET_CPU=${TARGET_CPU:-x86-64-v3}
    mkdir -p "$folder"
    keep lemmacheck test --release --lib --no-run
    mv "$folder/lemmacheck" "$folder/tests"
    keep training build --release --bench training
    keep lemmacheck build --release
    ;;
run)
    LEMMACHECK_REQUIRE_GPU=1 "$folder/tests" operator::tests
    python3 "$(dirname "$0")/training.py" "$folder/training" "${3:?$usage}" --device gpu
    ;;
*)
    echo "$usage" >&2
    exit 2
    ;;
esac
