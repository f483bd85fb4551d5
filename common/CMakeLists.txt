# Needs only the C library, so that the engine can use it.
cairn_add_library(cairn_common
    SOURCES address.c array.c buffer.c clock.c error.c file.c histogram.c index_map.c memory.c
            number.c text.c token.c usage.c
            log/log.c log/queue.c
            options/help.c options/parse.c options/value.c
    USES m Threads::Threads)
