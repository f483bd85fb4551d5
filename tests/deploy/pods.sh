#!/usr/bin/env bash
# Runs the command lines and the probes of the Kubernetes manifests, with no cluster: their
# addresses move to loopback, and their volumes to this folder.
set -euo pipefail
manifests=$(cd "$(dirname "$0")/../../server/deploy/kubernetes" && pwd)
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# start_pod NAME [UPSTREAM or VALKEY]
start_pod() {
    local words path
    mapfile -t words < <(sed -n -e 's/^ *command: \[\(.*\)\]/\1/p' \
        -e '/^ *args:/,/^ *ports:/s/^ *- //p' "$manifests/$1.yaml" |
        sed -e 's/=0.0.0.0:.*/=127.0.0.1:0/' -e 's|=/.*/|=|' -e "s/^--server=.*/--server=${2:-}/" \
            -e "s|^--cluster=.*|--cluster=redis://${2:-}|" -e 's/[$](POD)/cairn-server-0/')
    background "$1.log" "${words[@]}"
    for path in /healthz /readyz; do
        grep -q "path: $path" "$manifests/$1.yaml" || fail "$1 has no probe of $path"
        await http_get "$(address_in "$1.log" http)" $path
    done
}

mkdir cluster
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

port=$(free_port)
program=$(command -v valkey-server redis-server | head -n 1 || true)
script=$(sed -n "s/^ *command: \[bash, -c, '\(.*\)'\]/\1/p" "$manifests/cluster/valkey.yaml")
export PASSWORD=$'third-secret-of-the-test\n' # as a secret that was made from a file has it
background valkey.log bash -c "${script/valkey-server/$program --bind 127.0.0.1 --port $port}"
echo fourth-secret-of-the-test-which-is-long >key
CAIRN_CLUSTER_PASSWORD=$PASSWORD start_pod cluster/servers "127.0.0.1:$port"
cairn-ctl token --key-file key --role control --seconds 600 >admin.token
cairn-ctl create-world match tower --server "$(address_in cluster/servers.log)" \
    --token-file admin.token >ctl.log
