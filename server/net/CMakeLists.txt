add_subdirectory(web)

# What cairn-server and cairn-relay share. It knows no world.
cairn_add_library(cairn_net
    SOURCES acceptor.c access.c address_limiter.c certificate.c daemon.c descriptors.c
            encoder_thread.c loop_thread.c
            metrics.c request.c request_queue.c route.c service.c settings.c
            io/connection.c io/eviction.c io/handshaker.c io/focus.c io/hello.c io/input.c io/opening.c
            io/output.c io/play.c io/timeouts.c io/worker.c
            player/input_buffer.c player/mailbox.c
    USES cairn_common cairn_ops cairn_replication cairn_schema cairn_signed_token cairn_site
         cairn_stream cairn_transport PkgConfig::uv Threads::Threads)
