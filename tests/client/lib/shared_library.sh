#!/usr/bin/env bash
# shared_library.sh LIBRARY HEADER: the shared library exports only its API, and leaves the process alone.
set -euo pipefail
library=$1 header=$2
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../../support/shell.sh"

symbols() {
    nm --dynamic "$1" "$library" | awk '{ sub(/@.*/, "", $NF); print $NF }' | sort
}

diff <(symbols --defined-only) <(grep -o 'cairn_client_[a-z_]*(' "$header" | tr -d '(' | sort -u) ||
    fail "it does not export just what its header declares"

if symbols --undefined-only |
    grep -Ex 'std(out|err)|(__)?v?printf(_chk)?|puts|perror|_?[eE]xit|abort|signal|sigaction|setlocale'; then
    fail "it can print, end the process or change its settings"
fi

# The two that are allowed come with the C runtime.
if objdump --syms "$library" | grep -E ' O \.t?(data|bss)\s' | grep -Ev 'completed|__dso_handle|__TMC_END__'; then
    fail "it has global state"
fi

cat >use.c <<EOF
#include "$header"
const cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
const cairn_client_shape shape = CAIRN_CLIENT_SHAPE_INIT(CAIRN_CLIENT_SHAPE_BOX);
const cairn_client_new_body body = CAIRN_CLIENT_NEW_BODY_INIT;
const cairn_client_new_joint joint = CAIRN_CLIENT_NEW_JOINT_INIT(CAIRN_CLIENT_JOINT_BALL);
EOF
strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror use.c)
cc -std=c99 "${strict[@]}" || fail "its header is not C99"
if command -v c++ >/dev/null; then
    c++ -x c++ -std=c++11 "${strict[@]}" || fail "its header is not C++"
fi
