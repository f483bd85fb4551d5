cairn_add_library(cairn_test_support
    SOURCES certificate.c full_listener.c http.c process.c route.c scratch.c valkey.c wait.c
    USES cairn_common cairn_transport)
target_compile_definitions(cairn_test_support PRIVATE CAIRN_BIN_DIR="${PROJECT_BINARY_DIR}/bin"
    CAIRN_SCRATCH_DIR="${PROJECT_BINARY_DIR}/tests/scratch")

find_program(CAIRN_VALKEY NAMES valkey-server redis-server)
set_property(SOURCE valkey.c PROPERTY COMPILE_DEFINITIONS CAIRN_VALKEY="${CAIRN_VALKEY}")

add_subdirectory(wire)
