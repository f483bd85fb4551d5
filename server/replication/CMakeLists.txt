cairn_add_library(cairn_replication
    SOURCES ack_window.c channel.c fanout.c flow_control.c rate_control.c replicator.c
            shared_state.c state_history.c view_link.c
            focus/allowance.c focus/baseline.c focus/body_index.c focus/cell_channel.c
            focus/cell_map.c focus/chunk_stream.c focus/chunked_view.c focus/detail.c
            focus/interest.c focus/private_view.c focus/profile.c focus/view.c focus/views.c
    USES cairn_common cairn_schema cairn_stream PkgConfig::uv)
