cairn_add_test(geometry_test
    SOURCES allocation_test.c bvh_test.c cast_test.c convex_test.c
            exclusion_test.c extremes_test.c heightfield_test.c manifold_test.c mesh_test.c reference.c
            resting_cast_test.c resting_test.c shape_test.c time_of_impact_test.c triangle_source_test.c
            character/level.c character/mover_test.c character/random_walk_test.c
    USES cairn_geometry)
target_link_options(geometry_test PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
