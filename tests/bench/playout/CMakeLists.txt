cairn_add_benchmark(cairn-bench-playout
    SOURCES baseline.c cost.c main.c paths.c quality.c
    USES cairn_client_model)
