# What cairn-server and cairn-relay share. It knows no world.
cairn_add_library(cairn_net
    SOURCES access.c loop_thread.c daemon.c acceptor.c encoder_thread.c listener.c metrics.c request.c request_queue.c
            service.c settings.c
            flow/state_history.c flow/rate_control.c flow/shared_state.c flow/ack_window.c
            io/channel.c io/connection.c io/input.c io/output.c io/viewer.c io/worker.c
    USES cairn_common cairn_ops cairn_stream PkgConfig::uv Threads::Threads)
