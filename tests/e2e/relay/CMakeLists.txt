cairn_add_test(relay_e2e_test
    SOURCES relay_test.c
    USES cairn_test_serving)
add_dependencies(relay_e2e_test cairn-relay cairn-server)
