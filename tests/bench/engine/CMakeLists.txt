cairn_add_library(cairn_bench_scenes
    SOURCES catalogue/catalogue.c catalogue/collisions.c catalogue/crates.c catalogue/mechanisms.c
            catalogue/levels.c catalogue/ray_targets.c catalogue/writer.c
            scene/joints.c scene/keys.c scene/scene.c scene/shapes.c
    USES cairn_common cairn_geometry cairn_json cairn_value cairn_world)

cairn_add_library(cairn_bench_measure
    SOURCES engines/cairn.c engines/cairn_world.c
            measure/characters.c measure/quality.c measure/rays.c measure/run.c measure/summary.c
    USES cairn_bench_scenes cairn_physics)

cairn_add_benchmark(cairn-bench-engine SOURCES main.c modes.c USES cairn_bench_measure)

cairn_add_test(bench_engine_test
    SOURCES catalogue/catalogue_test.c measure/quality_test.c measure/run_test.c
    USES cairn_bench_measure)

if(NOT CAIRN_SANITIZE)
    include(engines/peers.cmake)
endif()
