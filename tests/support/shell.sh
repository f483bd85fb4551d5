# shellcheck shell=bash
# For tests that are scripts. Sourcing it moves to a new folder away from the checkout. At exit the
# folder is removed, and whatever `background` started is ended.

scratch=$(mktemp -d)
children=()
cd "$scratch" || exit
unset CAIRN_SERVER CAIRN_TOKEN NOTIFY_SOCKET DISPLAY WAYLAND_DISPLAY

clean_up() {
    local status=$? i
    for ((i = ${#children[@]} - 1; i >= 0; i--)); do
        kill "${children[i]}" 2>/dev/null || true
        wait "${children[i]}" 2>/dev/null || true
    done
    ((status == 0)) || tail -n 20 "$scratch"/*.log >&2 || true
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# background LOG COMMAND...: starts a command that dies with this script. $! is its process.
background() {
    : >"$1"
    setpriv --pdeathsig TERM "${@:2}" &>>"$1" &
    children+=($!)
}

# Runs a command until it succeeds. Fails after $patience seconds.
await() {
    local deadline=$((SECONDS + ${patience:-60}))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || fail "never held: $*"
        sleep 0.1
    done
}

# For programs that cannot pick a port themselves.
free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# address_in LOG [LEAD]: waits for a server's "listening on" line, and prints the address.
address_in() {
    await grep -q '^listening on ' "$1"
    sed -n "s/^${2:-listening} on //p" "$1"
}

# http_get HOST:PORT PATH: prints the body. Fails unless the status is 200.
http_get() (
    exec 3<>"/dev/tcp/${1%:*}/${1##*:}"
    printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&3
    read -r _ status _ <&3
    sed '1,/^\r$/d' <&3
    ((status == 200))
)

# The number of awake bodies at $CAIRN_SERVER, after that many more steps.
awake_after() {
    cairn-ctl send "{\"op\": \"step\", \"ticks\": $1}" >/dev/null
    cairn-ctl send '{"op": "status"}' | sed -n 's/.*"awake": *\([0-9]*\).*/\1/p'
}

# The main job, on the tower at $CAIRN_SERVER: it sleeps, is wrecked, and sleeps again. The world
# is stepped by command, which is faster than real time and the same on a busy machine.
check_tower() {
    local seconds=0
    cairn-ctl send '{"op": "pause"}' >/dev/null
    cairn-ctl send '{"op": "reset"}' >/dev/null
    (($(awake_after 100) == 0)) || fail "the tower did not fall asleep"
    (($(awake_after 140) > 300)) || fail "the ball did not wreck the tower"
    until (($(awake_after 300) == 0)); do
        (((seconds += 5) < 120)) || fail "the wreck did not fall asleep"
    done
    [[ $(cairn-ctl watch --fps 10 --seconds 0.3) == *'"crate.342"'* ]] || fail "no crate is shown"
}
