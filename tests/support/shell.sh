# shellcheck shell=bash
# For tests that are scripts. Sourcing it moves to a new folder away from the checkout. At exit the
# folder is removed, and whatever `background` started is ended.

scratch=$(mktemp -d)
children=()
cd "$scratch" || exit
unset CAIRN_SERVER CAIRN_TOKEN DISPLAY WAYLAND_DISPLAY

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

# address_in LOG [LEAD]: waits for a server's "listening on" line, and prints the address.
address_in() {
    await grep -q '^listening on ' "$1"
    sed -n "s/^${2:-listening} on //p" "$1"
}
