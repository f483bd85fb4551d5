cairn_add_test(host_test
    SOURCES scheduler_test.c state_dir_test.c ticker_test.c stats_test.c stall_log_test.c
            takeover_test.c
    USES cairn_host cairn_scenes cairn_test_wire)
