#!/usr/bin/env bash
# The table of web assets holds each file whole, follows the folder, and explains a missing viewer.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../../../.." && pwd)
# shellcheck source=tests/support/shell.sh
source "$source_dir/tests/support/shell.sh"

cat >print.c <<'END'
#include "server/net/web/assets.h"
#include <stdio.h>
#include <string.h>
int main(int argc, char *argv[])
{
    for (const cairn_web_asset *asset = CAIRN_WEB_ASSETS; asset->path; asset++) {
        const cairn_bytes bytes = argc > 2 ? asset->gzipped : asset->content;
        if (argc == 1) {
            printf("%s %s\n", asset->path, asset->media_type);
        } else if (strcmp(asset->path, argv[1]) == 0) {
            fwrite(bytes.data, 1, bytes.size, stdout);
        }
    }
}
END
embed() {
    cmake -DFOLDER="$PWD/web" -DOUTPUT="$PWD/table.c" -P "$source_dir/server/net/web/embed_assets.cmake" &&
        cc -I"$source_dir" print.c table.c -o print
}

embed
[[ $(./print /index.html) == *"needs Node"* ]] || fail "with no folder, / does not say why"

mkdir -p web/lib
touch web/.stamp web/empty.txt
echo '<p>"viewer"' >web/index.html
cp print web/lib/code.wasm
embed
[[ $(./print | wc -l) == 3 && $(./print) == *"/lib/code.wasm application/wasm"* ]] ||
    fail "the table is wrong: $(./print)"
./print /index.html | cmp - web/index.html
./print /lib/code.wasm | cmp - web/lib/code.wasm
./print /lib/code.wasm gzipped | gzip -d | cmp - web/lib/code.wasm

touch web/notes.docx
if embed 2>/dev/null; then
    fail "a file with no media type was taken"
fi
