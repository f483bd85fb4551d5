# A library of its own, so that libcairn-client does not need jansson.
cairn_add_library(cairn_json
    SOURCES encoding.c read.c write.c
    USES cairn_common PkgConfig::jansson PkgConfig::msgpack)
