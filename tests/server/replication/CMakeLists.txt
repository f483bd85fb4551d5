# The focus benchmark uses it too.
cairn_add_library(cairn_test_stage
    SOURCES focus/stage.c
    USES cairn_replication cairn_test_support)

cairn_add_test(replication_test
    SOURCES ack_window_test.c channel_test.c rate_control_test.c state_history_test.c
            focus/churn_test.c focus/views_test.c
    USES cairn_replication cairn_test_stage)

# For the test of the protocol's pages.
cairn_add_harness(focus_sampler tests/bin SOURCES focus/sampler.c USES cairn_test_stage)
