cairn_add_benchmark(cairn-bench-worlds SOURCES main.c USES cairn_test_wire)
add_dependencies(cairn-bench-worlds cairn-load cairn-server)
