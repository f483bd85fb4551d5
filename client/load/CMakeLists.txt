cairn_add_library(cairn_load
    SOURCES capacity.c limits.c run.c trial.c worlds.c
            measure/outcome.c measure/schedule.c measure/server.c measure/stats.c measure/verdict.c
            report/json.c report/progress.c report/text.c
            clients/bot.c clients/commander.c clients/link.c clients/probe.c clients/roles.c
            clients/pool.c clients/viewer.c clients/wanderer.c
    USES cairn_cli cairn_client cairn_follower cairn_json cairn_signed_token cairn_transport
         PkgConfig::uv)

cairn_add_program(cairn-load SOURCES main.c USES cairn_load)
