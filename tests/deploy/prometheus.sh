#!/usr/bin/env bash
# Has promtool judge the /metrics of a server and of a relay.
set -euo pipefail
command -v promtool >/dev/null || exit 77
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

anywhere=(--listen 127.0.0.1:0 --http 127.0.0.1:0)
background server.log cairn-server tower "${anywhere[@]}"
background relay.log cairn-relay --server "$(address_in server.log)" "${anywhere[@]}"
for name in server relay; do
    http=$(address_in $name.log http)
    await http_get "$http" /readyz
    http_get "$http" /metrics >$name.txt
    promtool check metrics <$name.txt
    ! grep -vE '^(# (HELP|TYPE) )?cairn_' $name.txt || fail "a name lacks the prefix"
done
