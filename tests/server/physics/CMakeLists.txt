cairn_add_test(physics_test
    SOURCES lab.c broadphase/broadphase_test.c broadphase/tree_build_test.c
            calls/bodies_test.c calls/queries_test.c
            dynamics/fast_bodies_test.c dynamics/news_test.c dynamics/seam_test.c
            dynamics/sleep_test.c snapshot/snapshot_test.c solver/block_test.c solver/bounce_test.c
            solver/conservation_test.c solver/determinism_test.c solver/energy_test.c
            solver/friction_test.c solver/joints_test.c solver/stacking_test.c
            support/support_test.c
    USES cairn_physics)

cairn_add_test(physics_allocation_test SOURCES allocation_test.c lab.c USES cairn_physics)
target_link_options(physics_allocation_test PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
