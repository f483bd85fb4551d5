#!/usr/bin/env bash
# Runs both shipped HAProxy configurations: client -> client.cfg -> TLS -> server.cfg -> server.
set -euo pipefail
configurations=$(cd "$(dirname "$0")/../../server/deploy/tls" && pwd)
command -v haproxy >/dev/null && command -v openssl >/dev/null || exit 77
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

# proxy LOG CONFIGURATION [VARIABLE=VALUE...]: sets `address` to where it listens.
proxy() {
    local port
    port=$(free_port)
    address=127.0.0.1:$port
    background "$1" env "CAIRN_TLS_LISTEN=$address" "${@:3}" haproxy -db -f "$configurations/$2"
    await bash -c ": </dev/tcp/127.0.0.1/$port"
}

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1 -subj /CN=world.test \
    -addext subjectAltName=DNS:world.test -keyout key.pem -out certificate.pem 2>openssl.log
cat certificate.pem key.pem >tls.pem
openssl rand -hex 16 >token

background server.log cairn-server tower --listen 127.0.0.1:0 --control-token-file token
proxy front.log server.cfg "CAIRN_SERVER=$(address_in server.log)" CAIRN_TLS_PEM=tls.pem \
    CAIRN_TLS_CONNECTIONS=100
front=$address
tunnel=("CAIRN_TLS_SERVER=$front" CAIRN_TLS_CA=certificate.pem)

proxy tunnel.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=world.test
cairn-load --server "$address" --clients 5 --seconds 0.5 >load.log
cairn-ctl send '{"op": "pause"}' --server "$address" --token-file token >ctl.log
! cairn-ctl send '{"op": "resume"}' --server "$address" &>ctl.log || fail "no token was needed"
! cairn-ctl status --server "$front" &>ctl.log || fail "the TLS port answered in the clear"

proxy impostor.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=other.test
! cairn-ctl status --server "$address" &>ctl.log || fail "a certificate for another name passed"
