add_subdirectory(geometry)

cairn_add_test(common_test
    SOURCES containers/containers_test.c log/log_test.c math/histogram_test.c math/maths_test.c
            options/options_test.c
            os/address_test.c os/clock_test.c os/file_test.c os/process_test.c os/token_test.c
            text/number_test.c text/text_test.c
            transport/listener_test.c transport/tcp_client_test.c transport/tcp_test.c
            transport/tls_test.c transport/websocket_reader_test.c transport/websocket_test.c
    USES cairn_common cairn_transport cairn_test_support)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)
