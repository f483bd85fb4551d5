# What cairn-server and cairn-relay share. It knows no world.
cairn_add_library(cairn_net
    SOURCES access.c actor.c daemon.c door.c hub.c listener.c metrics.c request.c request_queue.c
            service.c settings.c
            flow/history.c flow/pace.c flow/shared_state.c flow/window.c
            io/channel.c io/connection.c io/input.c io/output.c io/viewer.c io/worker.c
    USES cairn_common cairn_ops cairn_stream PkgConfig::uv Threads::Threads)
