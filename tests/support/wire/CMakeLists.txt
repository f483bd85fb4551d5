cairn_add_library(cairn_test_wire
    SOURCES wire.c
    USES cairn_json cairn_stream cairn_test_support)
