cairn_add_test(replication_test
    SOURCES ack_window_test.c channel_test.c rate_control_test.c state_history_test.c
    USES cairn_replication)
