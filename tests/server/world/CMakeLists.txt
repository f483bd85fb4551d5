pkg_check_modules(test_png REQUIRED IMPORTED_TARGET libpng)

cairn_add_test(world_test
    SOURCES rig.c builtin_scenes_test.c limits_test.c load_test.c state_lock_test.c
            checkpoint/checkpoint_test.c
            commands/character_ops_test.c
            commands/batch_test.c commands/body_ops_test.c commands/force_ops_test.c
            commands/joint_ops_test.c commands/search_ops_test.c commands/world_ops_test.c
            commands/command_test.c commands/contact_ops_test.c commands/move_ops_test.c
            commands/lockstep_ops_test.c
            journal/fencing_test.c journal/files_test.c journal/kept_world.c journal/replay_test.c
            definition/contact_properties_test.c definition/mass_distribution_test.c
            definition/joint_test.c formats/obj_test.c definition/user_data_test.c
            definition/heightfield_test.c formats/gltf_test.c formats/gltf_physics_test.c
            history/history_test.c players/membership_test.c players/rights_test.c
            random/commands_test.c random/stream.c
            scene/scene_test.c scene/script_test.c
            clients/events_test.c clients/export_test.c
            simulation/stream_test.c simulation/visibility_test.c
    USES cairn_world cairn_test_support PkgConfig::test_png)
