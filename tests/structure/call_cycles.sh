#!/usr/bin/env bash
# call_cycles.sh [BUILD]: fails, and lists them, if source files use each other's symbols in a cycle.
# It reads the objects that have been built, other than those of tests/.
set -euo pipefail
cd "${1:-build}"

# Prints "SOURCE SYMBOL TYPE" for each global symbol. The compilation database names the objects, so
# that those of files since removed are left out.
symbols() {
    local root objects
    root=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' CMakeCache.txt)
    objects=$(awk -F '"' -v root="$root/" '
        $2 == "directory" { folder = $4 }
        $2 == "command" { object = $0; sub(/.* -o /, "", object); sub(/ -c .*/, "", object) }
        $2 == "file" && index($4, root "tests/") != 1 {
            print folder "/" object "\t" substr($4, length(root) + 1)
        }' compile_commands.json)
    cut -f 1 <<<"$objects" | while read -r object; do [[ ! -f $object ]] || echo "$object"; done |
        xargs -r -d '\n' nm --extern-only --portability --print-file-name |
        awk -F '\t|: ' 'NR == FNR { source[$1] = $2; next } { print source[$1], $2 }' \
            <(echo "$objects") -
}

# Prints "USER DEFINER". Separate programs may define the same symbol: then the nearest file counts.
edges() {
    awk '
        function shared(a, b, n) {
            while (n < length(a) && substr(a, n + 1, 1) == substr(b, n + 1, 1)) n++
            return n
        }
        $3 == "U" { uses[$1 " " $2]; next }
        { definers[$2] = definers[$2] " " $1 }
        END {
            for (use in uses) {
                split(use, pair, " ")
                nearest = ""
                for (i = split(definers[pair[2]], files, " "); i > 0; i--)
                    if (nearest == "" || shared(pair[1], files[i]) > shared(pair[1], nearest))
                        nearest = files[i]
                if (nearest != "") print pair[1], nearest
            }
        }'
}

graph=$(symbols | edges | sort -u)
[[ -n $graph ]] || { echo "$PWD holds no objects that use each other" >&2 && exit 2; }
tsort <<<"$graph" >/dev/null
