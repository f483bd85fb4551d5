cairn_add_benchmark(cairn-bench-collision
    SOURCES main.c
    USES cairn_geometry)
