cairn_add_library(cairn_stream
    SOURCES changes.c frame.c message.c precision.c
    USES cairn_value)
