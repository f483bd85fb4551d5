# The worlds of one process, and the threads that they share.
cairn_add_library(cairn_host
    SOURCES admin.c checkpoint_fork.c checkpoint_scheduler.c dispatcher.c host.c lifecycle.c
            loading.c metrics.c players.c publisher.c registry.c runner.c scheduler.c stall_log.c
            state_dir.c stats.c ticker.c
    USES cairn_net cairn_world)
add_subdirectory(cluster)
