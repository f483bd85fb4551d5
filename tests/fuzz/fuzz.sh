#!/usr/bin/env bash
# fuzz.sh FUZZER RUNS: a short run from the seeds alone. With CAIRN_FUZZ_SECONDS set it runs for
# that long instead, and adds to the corpus that it kept from the last such run. An input that fails
# is saved beside the fuzzer: pass it to the fuzzer to see the fault again.
set -euo pipefail
if [[ -n ${CAIRN_FUZZ_SECONDS:-} ]]; then
    corpus=$1-corpus
    length=("-max_total_time=$CAIRN_FUZZ_SECONDS")
else
    corpus=$1-seeds
    length=(-seed=1 "-runs=$2" -max_total_time=15)
    rm -rf "$corpus"
fi
mkdir -p "$corpus"
CAIRN_FUZZ_CORPUS=$corpus exec "$1" "${length[@]}" -timeout=30 -verbosity=0 -print_final_stats=1 \
    "-dict=$(dirname "$0")/seeds/words.dict" "-artifact_prefix=$1-" "$corpus"
