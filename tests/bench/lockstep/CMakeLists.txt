cairn_add_benchmark(cairn-bench-lockstep SOURCES main.c USES cairn_client cairn_json cairn_test_support)
add_dependencies(cairn-bench-lockstep cairn-server)
