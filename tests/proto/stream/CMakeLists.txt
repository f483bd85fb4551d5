cairn_add_test(stream_test
    SOURCES churn.c viewer.c
            chunked_test.c coder_test.c damage_test.c encoder_test.c fixture_test.c frame_test.c
            grid_test.c message_test.c replica_test.c
    USES cairn_json cairn_stream)

cairn_add_harness(stream_sampler tests/bin SOURCES churn.c sampler.c USES cairn_stream)

# The system's own comes first, since ./run installs msgpack for that one.
find_program(CAIRN_PYTHON python3 HINTS /usr/bin)
add_test(NAME protocol_page_test COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py
                                         $<TARGET_FILE:stream_sampler> $<TARGET_FILE:focus_sampler>)
