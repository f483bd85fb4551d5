cairn_add_test(net_test
    SOURCES access_test.c loop_thread_test.c listener_test.c request_queue_test.c service_test.c
            flow/state_history_test.c flow/rate_control_test.c flow/ack_window_test.c io/channel_test.c
    USES cairn_net cairn_test_wire)
