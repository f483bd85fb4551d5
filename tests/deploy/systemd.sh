#!/usr/bin/env bash
# Has systemd judge the unit, then runs the unit's command line twice, as a restart would.
set -euo pipefail
unit=$(cd "$(dirname "$0")/../../server/deploy/systemd" && pwd)/cairn-server.service
command -v systemd-analyze >/dev/null || exit 77
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

ln -s "$(command -v cairn-server)" cairn-server
sed "s|^ExecStart=|&$PWD/|" "$unit" >cairn-server.service
systemd-analyze verify --man=no ./cairn-server.service &>verify.log
! grep cairn-server verify.log || fail "systemd has a complaint"

for setting in Type=notify OOMPolicy=continue 'StartLimitBurst=[1-9].*' 'ExecReload=.*HUP.*'; do
    grep -qx "$setting" "$unit" || fail "the unit lacks $setting"
done

for start in first second; do
    background $start.log env CAIRN_SCENE=tower CAIRN_OPTIONS=--listen=127.0.0.1:0 \
        STATE_DIRECTORY=. sh -c "exec $(sed -n 's/^ExecStart=//p' "$unit")"
    server=$!
    cairn-ctl status --server "$(address_in $start.log)" >status.log
    kill $server
    wait $server || fail "the server did not stop cleanly"
    [[ -s world.state ]] || fail "the server kept no state"
done
