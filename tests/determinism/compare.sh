#!/usr/bin/env bash
# Builds the engine with gcc, with clang, and for aarch64 to run under QEMU, and requires the same
# hashes from each, on one thread and on three. It needs an x86-64 machine.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
builds=$here/../../build-determinism
"$here/../../run" setup server fuzz cross
# shellcheck source=tests/support/shell.sh
source "$here/../support/shell.sh"

# build NAME [CMAKE OPTIONS]
build() {
    cmake -S "$here" -B "$builds/$1" -G Ninja "${@:2}" >"$1.log"
    cmake --build "$builds/$1" --parallel "$(nproc)" >>"$1.log"
}

# compare NAME [EMULATOR]
compare() {
    for threads in 1 3; do
        "${@:2}" "$builds/$1/bin/hashes" $threads >hashes.txt
        [[ -f expected.txt ]] || cp hashes.txt expected.txt
        printf '%-8s threads %d  %s\n' "$1" $threads "$(tail -n 1 hashes.txt)"
        cmp expected.txt hashes.txt || fail "$1 differs from gcc, at the step of that line's number"
    done
}

build gcc -DCMAKE_C_COMPILER=gcc
compare gcc
build clang -DCMAKE_C_COMPILER=clang
compare clang
build aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_EXE_LINKER_FLAGS=-static
compare aarch64 qemu-aarch64
echo "every step has the same hash in every build"
