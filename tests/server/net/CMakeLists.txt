cairn_add_test(net_test
    SOURCES access_test.c actor_test.c listener_test.c request_queue_test.c service_test.c
            flow/history_test.c flow/pace_test.c flow/window_test.c io/channel_test.c
    USES cairn_net cairn_test_wire)
