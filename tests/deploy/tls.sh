#!/usr/bin/env bash
# Runs both shipped HAProxy configurations: client -> client.cfg -> TLS -> server.cfg -> server.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
configurations=$here/../../server/deploy/tls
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
    -addext subjectAltName=DNS:world.test,IP:127.0.0.1 -keyout key.pem -out certificate.pem \
    2>openssl.log
cat certificate.pem key.pem >tls.pem
openssl rand -hex 16 >token

background server.log cairn-server tower --listen 127.0.0.1:0 --control-token-file token
proxy front.log server.cfg "CAIRN_SERVER=$(address_in server.log)" CAIRN_TLS_PEM=tls.pem \
    CAIRN_TLS_CONNECTIONS=200
front=$address
dns=$(free_port)
touch dns.address
background dns.log python3 "$here/name_server.py" "$dns" dns.address
tunnel=("CAIRN_TLS_SERVER=$front" CAIRN_TLS_CA=certificate.pem CAIRN_TLS_CONNECTIONS=200
    "CAIRN_TLS_NAMESERVER=127.0.0.1:$dns")

# cannot_share ADDRESS CONFIGURATION [VARIABLE=VALUE...]
cannot_share() {
    timeout 20 env "CAIRN_TLS_LISTEN=$1" "${@:3}" haproxy -db -f "$configurations/$2" &>second.log ||
        true
    grep -q 'cannot bind' second.log || fail "a second $2 shared the port"
}
cannot_share "$front" server.cfg CAIRN_TLS_PEM=tls.pem CAIRN_TLS_CONNECTIONS=200

proxy tunnel.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=world.test
cannot_share "$address" client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=world.test
cairn-load --server "$address" --clients 120 --rate 1 --seconds 0.5 >load.log
cairn-ctl send '{"op": "pause"}' --server "$address" --token-file token >ctl.log
! cairn-ctl send '{"op": "resume"}' --server "$address" &>ctl.log || fail "no token was needed"
! cairn-ctl status --server "$front" &>ctl.log || fail "the TLS port answered in the clear"

# Either proxy also works with Cairn's own TLS at the other end.
cairn-ctl status --server "tls://$front" --ca-file certificate.pem >ctl.log
background secure.log cairn-server tower --listen 127.0.0.1:0 --tls-cert tls.pem --tls-key tls.pem
proxy direct.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=world.test \
    "CAIRN_TLS_SERVER=$(address_in secure.log)"
cairn-ctl status --server "$address" >ctl.log

proxy impostor.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=other.test
! cairn-ctl status --server "$address" &>ctl.log || fail "a certificate for another name passed"

# A client beyond the limit is closed at once.
proxy small.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=world.test CAIRN_TLS_CONNECTIONS=12
python3 - "${address#*:}" <<'END' || fail "a client beyond the limit hung"
import socket, sys
try:
    clients = [socket.create_connection(("127.0.0.1", int(sys.argv[1])), 8) for _ in range(20)]
    assert clients[-1].recv(1) == b""
except ConnectionResetError:
    pass
END

# A name that only /etc/hosts knows keeps working, until DNS moves it to another proxy and world.
proxy named.log client.cfg "${tunnel[@]}" CAIRN_TLS_NAME=world.test \
    "CAIRN_TLS_SERVER=localhost:${front#*:}"
await grep -q 'answered nothing' dns.log
cairn-ctl get crate.0 --server "$address" >ctl.log
background moved.log cairn-server car --listen 127.0.0.1:0
background moved-front.log env "CAIRN_TLS_LISTEN=127.0.0.2:${front#*:}" CAIRN_TLS_PEM=tls.pem \
    CAIRN_TLS_CONNECTIONS=200 "CAIRN_SERVER=$(address_in moved.log)" \
    haproxy -db -f "$configurations/server.cfg"
echo 127.0.0.2 >dns.address
await cairn-ctl get chassis --server "$address"
