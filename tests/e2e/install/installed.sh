#!/usr/bin/env bash
# installed.sh install|deb BUILD: installs a build that way, moves it, and uses it as a user would.
set -euo pipefail
way=$1 build=$2 here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/support/shell.sh
source "$here/../../support/shell.sh"

if [[ $way == install ]]; then
    cmake --install "$build" --prefix first/usr >install.log
else
    command -v dpkg-shlibdeps >/dev/null || exit 77
    cpack --config "$build/CPackConfig.cmake" >install.log
    [[ $(dpkg-deb --field cairn_*.deb Depends) == *libuv1* ]] || fail "the package lacks libuv"
    dpkg-deb --info cairn_*.deb prerm | grep -q 'stop cairn-server' || fail "it lacks its scripts"
    if command -v lintian >/dev/null; then
        lintian --fail-on error cairn_*.deb &>lintian.log || fail "lintian found an error"
    fi
    dpkg-deb --extract cairn_*.deb first
fi
mv first/usr moved
prefix=$PWD/moved
PATH=$prefix/bin:$PATH

for program in "$prefix"/bin/* cairn-{server,relay,sim,ctl,load}; do
    name=${program##*/}
    [[ $("$prefix/bin/$name" --version) == "$name "[0-9]* ]] || fail "$name has no version"
    zgrep -q "^.TH $name 1" "$prefix/share/man/man1/$name".1* || fail "$name has no man page"
done
grep -q '^ExecStart=cairn-server' "$prefix/lib/systemd/system/cairn-server.service"
cairn-sim "$prefix/share/cairn/scenes/tower.json" --seconds 0.1 --summary >sim.log

background server.log cairn-server tower --listen 127.0.0.1:0
CAIRN_SERVER=$(address_in server.log)
export CAIRN_SERVER
check_tower
if [[ -x $prefix/bin/cairn-view && $way == install ]]; then
    cairn-view --seconds 0.2 --screenshot view.png &>view.log
    [[ $(head -c 4 view.png) == ?PNG ]] || fail "the viewer wrote no picture"
fi

sees_tower() {
    [[ $("$1" "$CAIRN_SERVER") == "345 bodies" ]] || fail "$1 saw no tower"
}

cmake -S "$here/outside" -B outside "-DCMAKE_PREFIX_PATH=$prefix" >outside.log
cmake --build outside >>outside.log
sees_tower outside/outside

libraries=$(dirname "$(find "$prefix" -name libcairn-client.a)")
export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags <<<"$(pkg-config --cflags --libs cairn-client)"
"${CC:-cc}" "$here/outside/main.c" "${flags[@]}" -o by-pkg-config
LD_LIBRARY_PATH=$libraries sees_tower ./by-pkg-config

rm "$libraries"/libcairn-client.so*
sees_tower outside/outside_static
read -ra flags <<<"$(pkg-config --static --cflags --libs cairn-client)"
"${CC:-cc}" "$here/outside/main.c" "${flags[@]}" -o by-pkg-config-static
sees_tower ./by-pkg-config-static
