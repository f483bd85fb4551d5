cairn_add_library(cairn_schema
    SOURCES fields.c keys.c shape.c
    USES cairn_value)
