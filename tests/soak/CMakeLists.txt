cairn_add_benchmark(cairn-soak
    SOURCES churn.c fleet.c main.c cluster/match.c cluster/soak.c
    USES cairn_client cairn_json cairn_value cairn_test_support)
add_dependencies(cairn-soak cairn-server cairn-relay cairn-ctl cairn-load)

# Too short to judge memory, but it is what ThreadSanitizer watches.
add_test(NAME soak COMMAND cairn-soak --seconds 6 --clients 20)
add_test(NAME soak_cluster COMMAND cairn-soak --cluster --seconds 1 --worlds 3 --players 1)
set_tests_properties(soak soak_cluster PROPERTIES TIMEOUT 300)

if(CAIRN_SANITIZE MATCHES "thread")
    add_test(NAME soak_tower COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tower.sh)
    set_tests_properties(soak_tower PROPERTIES TIMEOUT 300
                         ENVIRONMENT "PATH=${PROJECT_BINARY_DIR}/bin:$ENV{PATH}")
endif()
