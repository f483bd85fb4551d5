#!/usr/bin/env bash
# The soak's world is too small for the engine to share out, so ThreadSanitizer also watches two
# threads wreck the tower, before viewers and commanders. A race shows in the server's exit status.
set -euo pipefail
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

background server.log cairn-server tower --threads 2 --io-threads 2 --listen 127.0.0.1:0 \
    --state world.state --checkpoint-interval 0.5
server=$!
CAIRN_SERVER=$(address_in server.log)
export CAIRN_SERVER
cairn-ctl send '{"op": "explode", "position": [0, 0, 0], "radius": 9, "speed": 9}' >ctl.log
cairn-load --clients 20 --commanders 2 --seconds 3 --timeout 50 >load.log
kill $server
wait $server || fail "the server did not stop cleanly"
