# They link the shared library, as an outside program would, so they prove what it exports.
cairn_add_program(cairn-example-viewer SOURCES viewer.c USES cairn_client_shared m)
cairn_add_program(cairn-example-game SOURCES game.c USES cairn_client_shared PkgConfig::uv)
cairn_add_program(cairn-example-referee SOURCES referee.c USES cairn_client_shared m)
set_target_properties(cairn-example-viewer cairn-example-game cairn-example-referee PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
