cairn_add_test(stream_test
    SOURCES churn.c viewer.c
            coder_test.c damage_test.c encoder_test.c frame_test.c grid_test.c message_test.c
            replica_test.c
    USES cairn_json cairn_stream)
