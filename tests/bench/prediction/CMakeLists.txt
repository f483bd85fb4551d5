cairn_add_benchmark(cairn-bench-prediction SOURCES main.c USES cairn_match_model)
