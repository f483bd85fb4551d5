#!/usr/bin/env bash
# Builds tiny projects with the real CMake functions, to see each wrong-way use stop the build.
set -euo pipefail
modules=$(cd "$(dirname "$0")/../../common/cmake" && pwd)
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

mkdir -p common server/world client/ctl
touch common/a.h server/world/a.h
echo 'int a;' >server/world/a.c
echo 'cairn_add_library(cairn_world SOURCES a.c)' >server/world/CMakeLists.txt
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(layers C)
include("$modules/layers.cmake")
include("$modules/targets.cmake")
add_subdirectory(client/ctl)
add_subdirectory(server/world)
cairn_check_links()
END

# build_client HEADER [TARGET]
build_client() {
    echo "#include \"$1\"" >client/ctl/b.c
    echo "cairn_add_library(cairn_ctl SOURCES b.c USES ${2:-})" >client/ctl/CMakeLists.txt
    { cmake -B build && cmake --build build --clean-first; } &>build.log
}

is_refused() {
    ! build_client "$@" && grep -q 'may not use' build.log
}

build_client common/a.h || fail "a client may use common/"
is_refused server/world/a.h || fail "a client included the server"
is_refused ../../server/world/a.h || fail "a relative path got round the rule"
is_refused common/a.h cairn_world || fail "a client linked the server"
