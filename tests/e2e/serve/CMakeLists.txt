# The relay's tests use it too.
cairn_add_library(cairn_test_serving
    SOURCES serving.c
    USES cairn_test_wire)

cairn_add_test(serve_e2e_test
    SOURCES access_test.c checkpoint_test.c clock_test.c command_test.c daemon_test.c
            focus_test.c journal_test.c limit_test.c player_test.c
            monitor_test.c program_test.c slow_client_test.c stream_test.c tls_test.c web_test.c
            worlds_test.c
    USES cairn_client cairn_test_serving)
add_dependencies(serve_e2e_test cairn-ctl cairn-load cairn-relay cairn-server cairn-sim)
