cairn_add_library(cairn_json
    SOURCES command.c encoding.c read.c write.c
    USES cairn_value PkgConfig::jansson PkgConfig::msgpack)
