pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)

cairn_add_library(cairn_world
    SOURCES characters.c limits.c load.c slots.c state.c state_lock.c world.c
            checkpoint/capture.c checkpoint/file.c checkpoint/restore.c
            checkpoint/restore_clients.c checkpoint/restore_simulation.c
            journal/generation.c journal/journal.c journal/reader.c journal/recorder.c
            journal/recovery.c journal/replay.c journal/segment.c journal/syncer.c
            commands/lockstep_ops.c commands/observation.c
            commands/body_list.c commands/body_ops.c commands/command.c commands/event_ops.c
            commands/character_ops.c commands/focus_ops.c
            commands/force_ops.c commands/joint_ops.c commands/search_ops.c commands/world_ops.c
            definition/assets.c definition/body.c definition/shared_shape.c
            definition/shared_shape_read.c definition/joint.c definition/metadata.c
            definition/map_builder.c definition/parse_context.c
            definition/joint_axis.c definition/joint_settings.c definition/mass_distribution.c
            commands/contact_ops.c commands/move_ops.c simulation/move_list.c simulation/moves.c
            definition/settings.c definition/user_data.c
            commands/player_ops.c definition/player_settings.c
            history/pose_log.c history/record.c history/rewind.c history/track.c
            players/avatars.c players/membership.c players/rights.c players/roster.c
            players/steering.c
            definition/shape_files.c definition/faceted_shape.c
            formats/heightmap.c formats/obj.c formats/polygon.c formats/triangle_mesh.c
            formats/gltf/accessor.c formats/gltf/affine.c formats/gltf/body.c formats/gltf/buffer.c
            formats/gltf/collider.c formats/gltf/document.c formats/gltf/joint.c
            formats/gltf/level.c formats/gltf/mesh.c formats/gltf/nodes.c formats/gltf/open.c
            formats/gltf/scene.c
            scene/build.c scene/scene.c scene/script.c
            clients/events.c clients/export.c clients/clients.c
            simulation/bodies.c simulation/transaction.c simulation/forces.c simulation/joints.c simulation/simulation.c simulation/stream.c
            simulation/visibility.c
    USES cairn_common cairn_json cairn_physics cairn_scenes cairn_schema cairn_stream cairn_value
         PkgConfig::openssl PkgConfig::png Threads::Threads)
