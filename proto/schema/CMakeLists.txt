cairn_add_library(cairn_schema
    SOURCES character.c fields.c heightfield.c keys.c shape.c
    USES cairn_value)
