cairn_add_test(json_test SOURCES read_test.c write_test.c USES cairn_json)
