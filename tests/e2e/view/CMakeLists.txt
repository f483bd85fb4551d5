pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

cairn_add_test(e2e_view_test
    SOURCES desktop.c image.c input_test.c play_test.c screenshot_test.c states_test.c
    USES cairn_test_support cairn_test_wire cairn_view_logic PkgConfig::stb)
add_dependencies(e2e_view_test  cairn-server cairn-view)
