cairn_add_benchmark(cairn-soak
    SOURCES churn.c fleet.c main.c
    USES cairn_json cairn_value cairn_test_support)
add_dependencies(cairn-soak cairn-server cairn-relay cairn-ctl cairn-load)

# Too short to judge memory, but it is what ThreadSanitizer watches.
add_test(NAME soak COMMAND cairn-soak --seconds 6 --clients 20)
set_tests_properties(soak PROPERTIES TIMEOUT 300)
