cairn_add_benchmark(cairn-bench-codec
    SOURCES film.c main.c trial.c
    USES cairn_stream cairn_world)
