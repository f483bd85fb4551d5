cairn_add_test(host_test
    SOURCES ticker_test.c stats_test.c stall_log_test.c
    USES cairn_host cairn_test_wire)
