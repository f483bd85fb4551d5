#!/usr/bin/env bash
# Runs the command lines and the probes of the Kubernetes manifests, with no cluster: their
# addresses move to loopback, and their volumes to this folder.
set -euo pipefail
manifests=$(cd "$(dirname "$0")/../../server/deploy/kubernetes" && pwd)
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# start_pod NAME [UPSTREAM]
start_pod() {
    local words path
    mapfile -t words < <(sed -n -e 's/^ *command: \[\(.*\)\]/\1/p' \
        -e '/^ *args:/,/^ *ports:/s/^ *- //p' "$manifests/$1.yaml" |
        sed -e 's/=0.0.0.0:.*/=127.0.0.1:0/' -e 's|=/.*/|=|' -e "s/^--server=.*/--server=${2:-}/")
    background "$1.log" "${words[@]}"
    for path in /healthz /readyz; do
        grep -q "path: $path" "$manifests/$1.yaml" || fail "$1 has no probe of $path"
        await http_get "$(address_in "$1.log" http)" $path
    done
}

echo first-secret-of-the-test >control
echo second-secret-of-the-test >view
start_pod world
world=$(address_in world.log)
start_pod relay "$world"
relay=$(address_in relay.log)

cairn-ctl send '{"op": "pause"}' --server "$world" --token-file control >ctl.log
[[ $(cairn-ctl watch --seconds 0.2 --server "$relay" --token-file view) == *'"crate.342"'* ]] ||
    fail "the relay shows no tower"
! cairn-ctl status --server "$relay" &>ctl.log || fail "the relay needed no token"
