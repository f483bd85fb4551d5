cairn_add_library(cairn_replication
    SOURCES ack_window.c channel.c fanout.c flow_control.c rate_control.c replicator.c
            shared_state.c state_history.c
    USES cairn_common cairn_stream PkgConfig::uv)
