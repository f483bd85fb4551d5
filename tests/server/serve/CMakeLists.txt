cairn_add_test(serve_test
    SOURCES ticker_test.c stats_test.c stall_log_test.c
    USES cairn_serve cairn_test_wire)
