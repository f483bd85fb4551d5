#!/usr/bin/env bash
# Clones the last commit from a local URL, and runs ./run there with no display. It builds from
# nothing, so .ci/run calls it and ./run test does not.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=tests/support/shell.sh
source "$root/tests/support/shell.sh"

git clone --quiet --depth 1 "file://$root" "a clone"
background run.log "a clone/run" --listen 127.0.0.1:0
run=$!
has_listened_or_ended() { grep -q '^listening on ' run.log || ! kill -0 $run; }
patience=900 await has_listened_or_ended
CAIRN_SERVER=$(patience=0 address_in run.log)
export CAIRN_SERVER
PATH="$PWD/a clone/build/bin:$PATH"

await grep -q 'no display' run.log
await grep -q 'awake' run.log
check_tower
kill $run
wait $run || fail "./run did not stop cleanly"
! cairn-ctl status &>/dev/null || fail "./run left its server behind"
[[ -z $(git -C "a clone" status --porcelain) ]] || fail "./run changed the checkout"
echo "a fresh clone runs the tower"
