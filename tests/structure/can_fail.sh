#!/usr/bin/env bash
# Gives both checks a tiny sound project, and then each kind of fault.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/support/shell.sh
source "$here/../support/shell.sh"

mkdir common proto server client tests
printf 'typedef struct cairn_a {\n    int x;\n} cairn_a;\n' >common/a.h
echo 'typedef struct cairn_a cairn_a;' >server/b.h
"$here/duplicate_types.sh" || fail "a declaration was taken for a definition"
for definition in 'struct cairn_a {' '} cairn_a;' 'typedef int cairn_a;' 'typedef int cairn_a[3];' \
    'typedef CAIRN_ARRAY(int) cairn_a;' 'typedef void (*cairn_a)(int);' 'typedef int cairn_a(int);'; do
    echo "$definition" >client/c.c
    ! "$here/duplicate_types.sh" >types.log || fail "it missed $definition"
    grep -q 'cairn_a is defined in client/c.c common/a.h' types.log || fail "it named no files"
done

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(cycle C)
add_library(cycle STATIC a.c b.c c.c)
END
echo 'void b(void); void a(void) { b(); }' >a.c
echo 'void c(void); void b(void) { c(); }' >b.c
echo 'void c(void) {}' >c.c
{ cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmake --build build; } &>build.log
"$here/call_cycles.sh" build || fail "a line was taken for a cycle"
echo 'void a(void); void c(void) { a(); }' >c.c
cmake --build build --clean-first &>build.log
! "$here/call_cycles.sh" build 2>cycle.log || fail "it missed a cycle"
(($(grep -c '[abc]\.c$' cycle.log) == 3)) || fail "it did not name the three files"
