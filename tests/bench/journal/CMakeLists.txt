cairn_add_benchmark(cairn-bench-journal SOURCES main.c USES cairn_world)
