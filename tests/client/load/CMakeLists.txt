cairn_add_test(load_test
    SOURCES capacity_test.c limits_test.c
            measure/schedule_test.c measure/server_test.c measure/stats_test.c
            measure/verdict_test.c clients/link_test.c clients/roles_test.c
    USES cairn_load cairn_test_support)
