# Needs only the C library, so that the engine can use it.
cairn_add_library(cairn_common
    SOURCES error.c
            containers/array.c containers/buffer.c containers/index_map.c containers/index_map_put.c
            log/log.c log/queue.c
            math/histogram.c
            options/help.c options/parse.c options/value.c
            os/address.c os/clock.c os/endpoint.c os/file.c os/memory.c os/process.c os/systemd.c
            os/token.c os/usage.c
            text/number.c text/text.c
    USES m Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(geometry)
