cairn_add_library(cairn_transport
    SOURCES listener.c lookup.c lookup_thread.c tcp.c tcp_client.c tls.c tls_bio.c tls_context.c
            transport.c websocket.c websocket_reader.c
    USES cairn_common PkgConfig::openssl)
