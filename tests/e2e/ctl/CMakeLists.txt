# The tests of cairn-load use these helpers too.
cairn_add_library(cairn_test_ctl SOURCES support.c USES cairn_test_support cairn_json cairn_value)
target_compile_definitions(cairn_test_ctl PRIVATE
    CAIRN_TEST_ARENA="${PROJECT_SOURCE_DIR}/tests/e2e/serve/scenes/arena.json")

cairn_add_test(ctl_e2e_test
    SOURCES commands_test.c failures_test.c following_test.c play_test.c recordings_test.c
    USES cairn_test_ctl)
add_dependencies(ctl_e2e_test cairn_programs)
