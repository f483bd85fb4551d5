# Apart from the program, so that the tests can run it on a clock of their own.
cairn_add_library(cairn_serve
    SOURCES desk.c forked_save.c keeper.c loading.c publisher.c settings.c ticker.c vitals.c
            wake_log.c world_loop.c
    USES cairn_net cairn_world)

cairn_add_program(cairn-server SOURCES main.c USES cairn_scenes cairn_serve)
