cairn_add_test(stream_test
    SOURCES churn.c viewer.c replica_test.c
    USES cairn_stream)
