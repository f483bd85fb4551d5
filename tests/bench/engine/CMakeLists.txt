cairn_add_library(cairn_bench_scenes
    SOURCES measure/quality.c scenes/catalogue.c scenes/scene.c
    USES cairn_common cairn_json cairn_value cairn_world)

cairn_add_benchmark(cairn-bench-engine
    SOURCES main.c modes.c engines/cairn.c engines/cairn_world.c measure/race.c
    USES cairn_bench_scenes cairn_physics)

cairn_add_test(bench_engine_test SOURCES judging_test.c USES cairn_bench_scenes)

if(NOT CAIRN_SANITIZE)
    include(engines/peers.cmake)
endif()
