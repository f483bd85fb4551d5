# What the command-line clients share. It does not need libcairn-client.
cairn_add_library(cairn_cli
    SOURCES figures.c focus_flags.c keyboard.c output.c panel.c stop.c target.c
    USES cairn_common cairn_json cairn_value)
