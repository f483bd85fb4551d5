#!/usr/bin/env bash
# Runs the Windows example and probe.c under Wine, against real servers. `./run windows` calls it.
# Usage: wine.sh BUILD_FOLDER [tls]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$1
# shellcheck source=tests/support/shell.sh
source "$here/../../support/shell.sh"

# A Windows of its own, whose certificate store the test may change. It gets no Mono and no Gecko,
# which Wine would offer to download.
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
ended=0
stop_wine() {
    wineserver -k
    wineserver -w
    return "$ended"
}
trap 'ended=$?; set +e; stop_wine; clean_up' EXIT
mkdir "$WINEPREFIX"
wineserver -p
wineboot --init &>wineboot.log

cp "$build"/windows/*.{dll,exe} .
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror "$here/probe.c" -I"$build/windows/include" \
    -L"$build/windows" -lcairn-client -lcrypt32 -o probe.exe

# expect PATTERN ARGUMENT...: a line that the program prints must match.
expect() {
    local output
    output=$(wine "${@:2}" 2>&1 | tr -d '\r') || fail "${*:2}: $output"
    grep -E "$1" <<<"$output" | tail -n 1 || fail "${*:2}: no \"$1\" in: $output"
}

serve() {
    background "$1.log" "$build/bin/cairn-server" "$here/scene.json" --listen 127.0.0.1:0 "${@:2}"
}

serve plain
plain=$(address_in plain.log)
expect '^connected, time .* (1 awake|1 asleep)' cairn-example-viewer.exe "$plain" 5
expect '^ok' probe.exe join "localhost:${plain#*:}"
expect ' inputs' probe.exe play "$plain"
[[ -s é世.rec ]] || fail "the recording does not have its name"

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=cairn -addext subjectAltName=DNS:localhost \
    -keyout key.pem -out cert.pem 2>/dev/null
serve tls --tls-cert cert.pem --tls-key key.pem
port=$(address_in tls.log | cut -d : -f 2)
if [[ ${2:-} == tls ]]; then
    expect '^ok' probe.exe join "tls://localhost:$port" cert.pem
    expect '^forbidden: .*mismatch' probe.exe join "tls://127.0.0.1:$port" cert.pem
    expect '^unsupported: .*does not speak TLS' probe.exe join "tls://$plain" cert.pem
    expect '^forbidden: .*not trusted' probe.exe join "tls://localhost:$port"
    openssl x509 -in cert.pem -outform DER -out cert.der
    wine probe.exe trust cert.der
    expect ' inputs' probe.exe play "tls://localhost:$port"
else
    expect '^unsupported: .*no TLS' probe.exe join "tls://localhost:$port"
fi

kill "${children[0]}"
wait "${children[0]}"
expect '^unreachable: .*Connection refused' probe.exe join "$plain"
echo "cairn-client.dll works under Wine"
