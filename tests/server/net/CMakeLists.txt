cairn_add_test(net_test
    SOURCES access_test.c address_limiter_test.c loop_thread_test.c request_queue_test.c
            player/input_buffer_test.c service_test.c buffering_transport.c web/site_test.c
    USES cairn_net cairn_test_wire PkgConfig::jansson)

add_test(NAME embed_assets COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/web/embed_assets.sh)
