cairn_add_benchmark(cairn-bench-players SOURCES main.c USES cairn_test_support PkgConfig::jansson)
add_dependencies(cairn-bench-players cairn-server cairn-load)
