# Needs only libc, so that the engine can use it.
cairn_add_library(cairn_common
    SOURCES array.c buffer.c error.c index_map.c memory.c
    USES m)
