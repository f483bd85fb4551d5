cairn_add_library(cairn_ctl
    SOURCES command.c compose.c builder.c events.c export.c frames.c joints.c list.c play.c
            readable.c record.c results.c session.c token.c top.c watch.c worlds.c
    USES cairn_cli cairn_client cairn_json cairn_schema cairn_signed_token cairn_value)

cairn_add_program(cairn-ctl SOURCES main.c USES cairn_ctl)
