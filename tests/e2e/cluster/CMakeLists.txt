cairn_add_test(cluster_e2e_test
    SOURCES clients_test.c failures_test.c placement_test.c support.c
    USES cairn_client cairn_test_serving)
add_dependencies(cluster_e2e_test cairn-ctl cairn-load cairn-relay cairn-server)
