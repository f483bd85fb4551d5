cairn_add_test(physics_test
    SOURCES fixture.c
            api/bodies_test.c api/changes_test.c api/queries_test.c
            bodies/divergence_test.c
            broadphase/broadphase_test.c broadphase/crowding_test.c broadphase/tree_build_test.c
            characters/character_test.c
            contacts/continuous_test.c contacts/frame.c contacts/kinematic_test.c
            contacts/seam_test.c contacts/sensor_test.c
            islands/sleep_test.c
            snapshot/snapshot_test.c
            solver/block_test.c solver/conservation_test.c solver/determinism_test.c
            solver/effort_test.c solver/energy_test.c solver/friction_test.c
            solver/overlap_test.c solver/precession_test.c
            solver/articulations/articulations_test.c solver/joints/drives_test.c
            solver/joints/joints_test.c solver/joints/mechanisms_test.c
            solver/restitution_test.c solver/stacking_test.c
            support/support_test.c
            validate/validate_test.c
    USES cairn_physics)

cairn_add_test(physics_allocation_test SOURCES allocation_test.c fixture.c USES cairn_physics)
target_link_options(physics_allocation_test PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
