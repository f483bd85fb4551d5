# A library, so that tests can drive it with their own clock.
cairn_add_library(cairn_serve
    SOURCES checkpoint_fork.c checkpoint_scheduler.c dispatcher.c loading.c players.c publisher.c
            settings.c stall_log.c stats.c ticker.c world_loop.c
    USES cairn_net cairn_world)

cairn_add_program(cairn-server SOURCES main.c USES cairn_scenes cairn_serve cairn_web_table)
