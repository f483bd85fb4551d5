cairn_add_test(value_test SOURCES document_test.c value_test.c USES cairn_value)
