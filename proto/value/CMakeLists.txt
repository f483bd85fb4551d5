cairn_add_library(cairn_value
    SOURCES document.c value.c writer.c
    USES cairn_common PkgConfig::msgpack)
