cairn_add_test(e2e_client_test
    SOURCES commands_test.c examples_test.c live.c playing_test.c viewing_test.c
    USES cairn_client cairn_test_support PkgConfig::uv)
add_dependencies(e2e_client_test cairn-server cairn-example-viewer cairn-example-game
                 cairn-example-referee)

# The system's own comes first, since ./run installs msgpack for that one.
find_program(CAIRN_PYTHON python3 HINTS /usr/bin)
target_compile_definitions(e2e_client_test PRIVATE CAIRN_PYTHON="${CAIRN_PYTHON}")
