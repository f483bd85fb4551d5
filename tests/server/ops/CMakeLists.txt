cairn_add_test(ops_test
    SOURCES metrics_test.c monitor_test.c
    USES cairn_ops cairn_test_support)
