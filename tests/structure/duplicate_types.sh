#!/usr/bin/env bash
# duplicate_types.sh [ROOT]: fails, and lists them, if two files define the same cairn_* type name.
# It relies on clang-format's layout. `typedef struct x x;` only declares a type. The folders
# under platform/ count as one file, since a build takes only one of them.
set -euo pipefail
cd "${1:-.}"

# shellcheck disable=SC2016 # the quoted text is for awk
find common proto server client tests -name '*.[ch]' -print0 | xargs -0 awk '
    function define(pattern) {
        if (match($0, pattern)) {
            found = substr($0, RSTART, RLENGTH)
            match(found, /cairn_[a-z0-9_]+/)
            file = FILENAME
            sub(/platform\/[a-z]+\/.*/, "platform", file)
            print substr(found, RSTART, RLENGTH), file
        }
    }
    /(struct|union|enum) cairn_[a-z0-9_]+ \{/ { define("cairn_[a-z0-9_]+ [{]") }
    /^\} / { define("^[}] cairn_[a-z0-9_]+;") }
    /^typedef .*\(\*cairn_/ { define("[(][*]cairn_[a-z0-9_]+"); next }
    /^typedef [^(]*[ *]cairn_[a-z0-9_]+\(/ { define("cairn_[a-z0-9_]+[(]"); next }
    /^typedef / && $3 ";" != $4 { define("cairn_[a-z0-9_]+([[][^;]*| __attribute__.*)?;") }
' | sort -u | awk '
    { files[$1] = files[$1] " " $2; count[$1]++ }
    END {
        for (name in count) if (count[name] > 1) { print name " is defined in" files[name]; failed = 1 }
        exit failed
    }' | sort
