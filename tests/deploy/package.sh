#!/usr/bin/env bash
# Runs the package's maintainer scripts as dpkg would, against stand-ins for systemd's commands.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/../../common/cmake/debian" && pwd)
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

link=etc/systemd/system/multi-user.target.wants/cairn-server.service
mkdir -p bin run/systemd/system "${link%/*}"
touch "$link"
printf '#!/bin/sh\necho "$*"\n' | tee bin/systemctl >bin/deb-systemd-invoke
chmod +x bin/*

# calls_of SCRIPT ARGUMENT...: what it asks of systemd, with this folder in place of the root.
calls_of() {
    sed -E "s#/(run|etc)/systemd#$PWD&#" "$scripts/$1" >script
    PATH=$PWD/bin:$PATH sh script "${@:2}" | xargs
}

[[ $(calls_of postinst configure) != *start* ]] || fail "a first install started the server"
[[ $(calls_of prerm upgrade 2) == "" ]] || fail "an upgrade stopped the server for good"
[[ $(calls_of postinst configure 1) == *"daemon-reload try-restart cairn-server.service" ]] ||
    fail "an upgrade left the old binary running"
[[ $(calls_of prerm remove) == "stop cairn-server.service" ]] || fail "removing left it running"
[[ $(calls_of postrm remove) == *daemon-reload && -e $link ]] || fail "removing disabled the unit"
[[ $(calls_of postrm purge) == *daemon-reload && ! -e $link ]] || fail "a purge left it enabled"
rmdir run/systemd/system
[[ $(calls_of prerm remove) == "" ]] || fail "it called systemd where there is none"
