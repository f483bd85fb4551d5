# The kinds of target. Each takes SOURCES, and the targets that it USES.

function(cairn_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_library(${name} STATIC ${arg_SOURCES})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${arg_USES})
    cairn_enforce_layers(${name})
endfunction()

function(cairn_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_USES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    cairn_enforce_layers(${name})
endfunction()

# A program under tests/. It finds the others in CAIRN_BIN_DIR and its files in CAIRN_SOURCE_DIR.
function(cairn_add_harness name folder)
    cairn_add_program(${name} ${ARGN})
    target_compile_definitions(${name} PRIVATE CAIRN_BIN_DIR="${PROJECT_BINARY_DIR}/bin"
                                               CAIRN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

# `./run bench NAME` runs the one named cairn-bench-NAME.
function(cairn_add_benchmark name)
    cairn_add_harness(${name} bench ${ARGN})
endfunction()

# A Criterion program.
function(cairn_add_test name)
    cairn_add_harness(${name} tests/bin ${ARGN})
    target_link_libraries(${name} PRIVATE PkgConfig::criterion)
    add_test(NAME ${name} COMMAND ${name})
    # Without abort_on_error, Criterion takes a test that leaks for a pass.
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT ASAN_OPTIONS=abort_on_error=1)
endfunction()
