cairn_add_test(serve_test
    SOURCES ticker_test.c vitals_test.c wake_log_test.c
    USES cairn_serve cairn_test_wire)
