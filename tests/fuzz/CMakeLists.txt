# Built only by the preset "fuzz". RUNS is the length of the short, seeded run.
add_custom_target(cairn_fuzzers)

cairn_add_library(cairn_fuzz_support
    SOURCES driver.c sample.c
    USES cairn_world cairn_stream)
target_compile_definitions(cairn_fuzz_support PRIVATE CAIRN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(cairn_add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS" "SOURCES;USES")
    cairn_add_harness(fuzz_${name} bin SOURCES ${name}.c ${arg_SOURCES}
                      USES cairn_fuzz_support ${arg_USES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(cairn_fuzzers fuzz_${name})
    add_test(NAME fuzz_${name}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh $<TARGET_FILE:fuzz_${name}> ${arg_RUNS})
endfunction()

add_subdirectory(../support support EXCLUDE_FROM_ALL)

cairn_add_fuzzer(message RUNS 100000 USES cairn_json)
cairn_add_fuzzer(decoder RUNS 10000 SOURCES ../server/replication/focus/stage.c
                 USES cairn_replication cairn_test_support)
cairn_add_fuzzer(command RUNS 3000 USES cairn_json)
cairn_add_fuzzer(scene RUNS 5000)
cairn_add_fuzzer(obj RUNS 30000)
cairn_add_fuzzer(gltf RUNS 3000)
cairn_add_fuzzer(heightmap RUNS 10000 USES z)
cairn_add_fuzzer(checkpoint RUNS 3000)
cairn_add_fuzzer(recording RUNS 3000 USES cairn_client)
cairn_add_fuzzer(http RUNS 2000 USES cairn_ops cairn_test_support)
cairn_add_fuzzer(site RUNS 50000 USES cairn_site)
cairn_add_fuzzer(websocket RUNS 50000 USES cairn_test_support)
