cairn_add_test(load_e2e_test
    SOURCES failures_test.c trials_test.c
    USES cairn_test_ctl cairn_stream)
add_dependencies(load_e2e_test cairn_programs)
