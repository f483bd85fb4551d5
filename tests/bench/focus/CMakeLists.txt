cairn_add_benchmark(cairn-bench-focus
    SOURCES main.c
    USES cairn_test_stage cairn_test_wire)
add_dependencies(cairn-bench-focus cairn-load cairn-server)
